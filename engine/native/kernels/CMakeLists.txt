regraft_layer(kernels regraft_native)
# At -O2, GCC vectorizes only loops whose length it knows.
target_compile_options(regraft_kernels PRIVATE $<$<CONFIG:Release>:-O3>)
