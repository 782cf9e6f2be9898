regraft_layer(author regraft_pipeline regraft_text)
add_subdirectory(verify)
