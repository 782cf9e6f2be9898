regraft_layer(text regraft_document)
