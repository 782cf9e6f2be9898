regraft_layer(onnx regraft_graph)
