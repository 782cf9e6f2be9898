regraft_layer(graph regraft_tensor)
