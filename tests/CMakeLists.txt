find_package(doctest REQUIRED)
find_package(rapidcheck REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(regraft_unit_tests EXCLUDE_FROM_ALL ${sources})
target_link_libraries(regraft_unit_tests PRIVATE regraft_api doctest::doctest rapidcheck)
# Optimizing the tests would take far longer than running them.
target_compile_options(regraft_unit_tests PRIVATE -O0)
set_target_properties(regraft_unit_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
