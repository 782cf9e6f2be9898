regraft_layer(native regraft_graph)
add_subdirectory(kernels)
