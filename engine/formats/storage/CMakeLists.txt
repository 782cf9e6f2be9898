regraft_layer(storage regraft_tensor)
