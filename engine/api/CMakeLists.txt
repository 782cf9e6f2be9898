regraft_layer(api regraft_verify regraft_onnx regraft_openvino regraft_yaml regraft_kernels regraft_rules ${CMAKE_DL_LIBS})

# What other programs link. It exports only the public API, so none of its dependencies can clash with theirs.
add_library(regraft_shared SHARED $<TARGET_OBJECTS:regraft_api>)
add_library(regraft::regraft ALIAS regraft_shared)
target_link_libraries(regraft_shared PRIVATE regraft_api)
target_link_options(regraft_shared PRIVATE
  LINKER:--no-undefined LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_compile_features(regraft_shared INTERFACE cxx_std_20)
target_include_directories(regraft_shared INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/engine/include>)
set_target_properties(regraft_shared PROPERTIES
  OUTPUT_NAME regraft
  EXPORT_NAME regraft
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# What plug-ins link: only the headers.
add_library(regraft_plugin INTERFACE)
add_library(regraft::plugin ALIAS regraft_plugin)
target_compile_features(regraft_plugin INTERFACE cxx_std_20)
target_include_directories(regraft_plugin INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/engine/include>)
set_target_properties(regraft_plugin PROPERTIES EXPORT_NAME plugin)
