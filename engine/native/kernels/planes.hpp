#pragma once

#include <cstddef>
#include <type_traits>

#include "engine/native/kernels/layout.hpp"

// The loops that copy elements from one layout in memory to another.
namespace regraft::engine::kernels {

/// Calls `function` with the bytes of an element as a constant.
template <class Function>
auto with_width(int64_t width, Function function) {
  switch (width) {
    case 1: return function(std::integral_constant<int64_t, 1>());
    case 2: return function(std::integral_constant<int64_t, 2>());
    case 4: return function(std::integral_constant<int64_t, 4>());
    case 8: return function(std::integral_constant<int64_t, 8>());
    default: return function(std::integral_constant<int64_t, 16>());
  }
}

/// Copies from the walk's first layout to its second.
void copy_elements(const Walk& walk, int64_t width, const std::byte* source, std::byte* target);

}  // namespace regraft::engine::kernels
