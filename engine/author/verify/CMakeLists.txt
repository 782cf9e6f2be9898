regraft_layer(verify regraft_author)
