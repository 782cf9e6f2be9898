regraft_layer(kernels regraft_native Eigen3::Eigen)
