regraft_layer(rewrite regraft_match)
