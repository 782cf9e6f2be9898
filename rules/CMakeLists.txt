# Builds the pipelines, and the rules with their syntax trees, into the binary. The examples stay out.
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.rules *.yaml)
list(FILTER files EXCLUDE REGEX "^examples/")
set(generated ${CMAKE_CURRENT_BINARY_DIR}/built_in_files.cpp)
add_executable(regraft_embed embed.cpp)
target_link_libraries(regraft_embed PRIVATE regraft_grammar)
add_custom_command(
  OUTPUT ${generated}
  COMMAND regraft_embed ${generated} ${files}
  DEPENDS ${files} regraft_embed
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  VERBATIM)
add_library(regraft_rules STATIC ${generated})
target_link_libraries(regraft_rules PRIVATE regraft_settings)
