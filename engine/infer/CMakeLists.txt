regraft_layer(infer regraft_language)
