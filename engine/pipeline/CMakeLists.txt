regraft_layer(pipeline regraft_rewrite yaml-cpp)
