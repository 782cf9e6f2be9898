find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(regraft ${sources})
target_link_libraries(regraft PRIVATE regraft_api CLI11::CLI11 Threads::Threads)
set_target_properties(regraft PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
