regraft_layer(grammar)
