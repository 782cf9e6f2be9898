regraft_layer(text regraft_graph)
