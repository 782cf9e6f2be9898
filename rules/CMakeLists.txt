# Builds the rules and pipelines into the binary. The examples stay out.
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.rules *.yaml)
list(FILTER files EXCLUDE REGEX "^examples/")
set(generated ${CMAKE_CURRENT_BINARY_DIR}/built_in_files.cpp)
add_custom_command(
  OUTPUT ${generated}
  COMMAND ${CMAKE_COMMAND} "-DFILES=${files}" -DOUTPUT=${generated} -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${files} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  VERBATIM)
add_library(regraft_rules STATIC ${generated})
target_link_libraries(regraft_rules PRIVATE regraft_settings)
