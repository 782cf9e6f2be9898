add_library(regraft_fuzz_targets STATIC EXCLUDE_FROM_ALL targets.cpp validity.cpp)
target_link_libraries(regraft_fuzz_targets PUBLIC regraft_api)

add_executable(regraft_replay EXCLUDE_FROM_ALL replay.cpp)
target_link_libraries(regraft_replay PRIVATE regraft_fuzz_targets)

# Only Clang can link this one.
add_executable(regraft_fuzzer EXCLUDE_FROM_ALL fuzzer.cpp)
target_link_libraries(regraft_fuzzer PRIVATE regraft_fuzz_targets)
target_link_options(regraft_fuzzer PRIVATE -fsanitize=fuzzer)

set_target_properties(regraft_replay regraft_fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
