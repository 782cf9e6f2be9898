regraft_layer(yaml regraft_document yaml-cpp)
