regraft_layer(base Threads::Threads)
