#pragma once

#include <span>
#include <string_view>

#include "engine/native/kernels/elements.hpp"

// Functions of two elements. Elementwise operators, reductions, scans and scatters all take them from here.
namespace regraft::engine::kernels {

template <class T>
struct Combiner {
  std::string_view name;
  /// Replaces each of `left` by its combination with the same one of `right`. Integers wrap.
  void (*apply)(std::span<T> left, const T* right);
  bool gives_boolean = false;
};

/// Declines if the wide type has none of that name. Integer division and shifts need `require_defined`.
template <class T>
const Combiner<T>& combiner_named(std::string_view name);

/// Declines unless the function is defined for every element of `right` as its second argument.
void require_defined(std::string_view name, const Tensor& right);

/// What a reduction by Add, Mul, Max or Min gives for no elements of `type`. Declines for any other function.
template <class T>
T neutral_element(std::string_view name, ElementType type);

}  // namespace regraft::engine::kernels
