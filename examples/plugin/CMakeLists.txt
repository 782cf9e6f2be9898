cmake_minimum_required(VERSION 3.25)
project(ramp LANGUAGES CXX)

find_package(regraft 0.1 REQUIRED)
add_library(ramp MODULE ramp.cpp)
target_link_libraries(ramp PRIVATE regraft::plugin)
