regraft_layer(document regraft_graph)
