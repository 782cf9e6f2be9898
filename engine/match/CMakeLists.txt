regraft_layer(match regraft_infer)
