find_package(doctest REQUIRED)
find_package(rapidcheck REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(regraft_unit_tests EXCLUDE_FROM_ALL ${sources})
target_link_libraries(regraft_unit_tests PRIVATE regraft_api doctest::doctest rapidcheck)
# Optimizing the tests would take far longer than running them.
target_compile_options(regraft_unit_tests PRIVATE -O0)
set_target_properties(regraft_unit_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Apart from the unit tests, so that the build under ThreadSanitizer is small.
add_executable(regraft_thread_test EXCLUDE_FROM_ALL threads/shared_rules_test.cpp threads/weights_test.cpp)
target_link_libraries(regraft_thread_test PRIVATE regraft_api doctest::doctest)
set_target_properties(regraft_thread_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(regraft_stopwatch EXCLUDE_FROM_ALL bench/stopwatch.cpp)
target_link_libraries(regraft_stopwatch PRIVATE regraft_api)
set_target_properties(regraft_stopwatch PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_subdirectory(fuzz)

# For bench/wide.py.
add_executable(regraft_embedded EXCLUDE_FROM_ALL bench/embedded.cpp)
target_link_libraries(regraft_embedded PRIVATE regraft::regraft)
set_target_properties(regraft_embedded PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The examples are projects of their own. They are targets here so that they are linted.
add_library(regraft_example_plugin MODULE EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/plugin/ramp.cpp)
target_link_libraries(regraft_example_plugin PRIVATE regraft::plugin)
add_executable(regraft_example_program EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/embed/main.cpp)
target_link_libraries(regraft_example_program PRIVATE regraft::regraft)
