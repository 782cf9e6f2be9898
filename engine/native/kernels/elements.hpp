#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "engine/native/kernels/layout.hpp"

// Kernels compute in a wide type: double, int64_t or uint64_t. Only the loops here know the stored types, so that a
// kernel is written once and compiled at most three times.
namespace regraft::engine::kernels {

/// Reads `values.size()` elements from position `first` on. `T` is a wide type or float. Floats read only as floats.
template <class T>
void load(ElementType type, const std::byte* data, int64_t first, std::span<T> values);

/// Writes them. Floats are rounded once and integers wrap. A float that becomes an integer must be one that `fits`.
/// Packed elements must be written in order.
template <class T>
void store(ElementType type, std::byte* data, int64_t first, std::span<T> values);

/// Whether an integer type holds `value`, cut toward zero.
bool fits(ElementType type, double value);

/// Booleans, integers and floats.
inline bool is_number(ElementType type) { return traits(type).kind != ElementClass::other; }

/// Calls `function` with a zero of the wide type that holds every `type` exactly.
template <class Function>
auto with_wide_type(ElementType type, Function function) {
  require(is_number(type), "the elements are no numbers");
  if (is_float(type)) return function(double{});
  return type == ElementType::u64 ? function(uint64_t{}) : function(int64_t{});
}

template <class T>
std::vector<T> widened(const Tensor& tensor) {
  std::vector<T> values(tensor.count());
  load(tensor.type(), tensor.bytes().data(), 0, std::span(values));
  return values;
}

template <class T>
Tensor narrowed(ElementType type, Extents extents, std::vector<T> values) {
  return Tensor::filled(type, std::move(extents),
                        [&](std::span<std::byte> target) { store(type, target.data(), 0, std::span(values)); });
}

/// The elements of a tensor of indices.
Integers indices_in(const Tensor& tensor);

/// Visits the elements in order, widened, in blocks. The visitor also gets the position of the first.
template <class T, class Visitor>
void for_each_block(const Tensor& tensor, Visitor visit) {
  const Bytes bytes = tensor.bytes();
  const auto count = static_cast<int64_t>(tensor.count());
  std::array<T, kBlock> buffer;
  for (int64_t first = 0; first < count; first += kBlock) {
    const std::span block = std::span(buffer).first(std::min(kBlock, count - first));
    load(tensor.type(), bytes.data(), first, block);
    visit(block, first);
  }
}

template <class Predicate>
bool all_floats(const Tensor& tensor, Predicate holds) {
  bool all = true;
  for_each_block<double>(
      tensor, [&](std::span<double> block, int64_t /*first*/) { all = all && std::ranges::all_of(block, holds); });
  return all;
}

/// A deferred tensor of `type`, whose elements are those of `source` once `change` has worked on each block.
template <class T, class Change>
Tensor transformed(const Tensor& source, ElementType type, Change change) {
  return Tensor::deferred(type, source.extents(), [=](std::span<std::byte> target) {
    for_each_block<T>(source, [&](std::span<T> block, int64_t first) {
      change(block);
      store(type, target.data(), first, block);
    });
  });
}

/// Declines a float that an integer type does not hold. `saturate` turns what is too large for a float type into its
/// largest number.
Tensor cast(const Tensor& source, ElementType type, bool saturate = false);

}  // namespace regraft::engine::kernels
