#pragma once

#include "engine/native/registry.hpp"

// Each family of kernels is one file. A kernel checks everything first, and declines whatever is undefined or differs
// between runtimes. Only then may it defer its result.
namespace regraft::engine::kernels {

void add_cast_kernels(NativeRegistry& registry);
void add_combine_kernels(NativeRegistry& registry);
void add_creation_kernels(NativeRegistry& registry);
void add_indexing_kernels(NativeRegistry& registry);
void add_map_kernels(NativeRegistry& registry);
void add_matrix_kernels(NativeRegistry& registry);
void add_movement_kernels(NativeRegistry& registry);
void add_reduction_kernels(NativeRegistry& registry);
void add_resize_kernels(NativeRegistry& registry);
void add_window_kernels(NativeRegistry& registry);

}  // namespace regraft::engine::kernels
