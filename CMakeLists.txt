cmake_minimum_required(VERSION 3.25)
project(regraft VERSION 0.1.0 LANGUAGES CXX)

option(REGRAFT_TESTS "Build the unit tests" ${PROJECT_IS_TOP_LEVEL})
option(REGRAFT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

include(cmake/settings.cmake)

add_subdirectory(grammar)
add_subdirectory(rules)
add_subdirectory(engine)
add_subdirectory(cli)
if(REGRAFT_TESTS)
  add_subdirectory(tests)
endif()
