#include "engine/native/kernels/kernels.hpp"

#include "engine/native/kernels/families.hpp"

namespace regraft::engine {

void add_kernels(NativeRegistry& registry) {
  kernels::add_cast_kernels(registry);
  kernels::add_combine_kernels(registry);
  kernels::add_creation_kernels(registry);
  kernels::add_indexing_kernels(registry);
  kernels::add_map_kernels(registry);
  kernels::add_matrix_kernels(registry);
  kernels::add_movement_kernels(registry);
  kernels::add_reduction_kernels(registry);
  kernels::add_resize_kernels(registry);
  kernels::add_window_kernels(registry);
}

}  // namespace regraft::engine
