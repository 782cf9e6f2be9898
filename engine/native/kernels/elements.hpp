#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include "engine/native/kernels/layout.hpp"
#include "engine/native/kernels/vectorized.hpp"

// Kernels compute in a wide type: double, int64_t or uint64_t. Only the loops here know the stored types, so that a
// kernel is written once and compiled at most three times.
namespace regraft::engine::kernels {

/// Reads `values.size()` elements from position `first` on. `T` is a wide type or float. Floats read only as floats.
template <class T>
void load(ElementType type, const std::byte* data, int64_t first, std::span<T> values);

/// Writes them. Floats are rounded once and integers wrap. A float that becomes an integer must fit it.
/// Packed elements must be written in order.
template <class T>
void store(ElementType type, std::byte* data, int64_t first, std::span<T> values);

/// The test of whether an integer type holds a value, cut toward zero.
inline auto fits_in(ElementType type) {
  const bool is_signed = traits(type).kind == ElementClass::signed_integer;
  const double limit = std::ldexp(1.0, traits(type).bits - (is_signed ? 1 : 0));
  return [lowest = is_signed ? -limit : 0, limit](double value) { return value - lowest > -1 && value < limit; };
}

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

/// Reads a part of a tensor in order, and holds one step of it at a time. The tensor must outlive it.
class Cursor {
 public:
  Cursor(const Tensor& tensor, Part part) : tensor_(tensor), next_(part.first), end_(part.first + part.count) {}

  template <class T>
  void read(std::span<T> values) {
    while (!values.empty()) {
      if (next_ >= held_end_) hold_next_step();
      const std::span some = values.first(std::min(std::ssize(values), held_end_ - next_));
      load(tensor_.type(), held_->data(), next_ - held_first_, some);
      next_ += std::ssize(some);
      values = values.subspan(some.size());
    }
  }

 private:
  void hold_next_step();

  const Tensor& tensor_;
  int64_t next_;
  int64_t end_;
  std::optional<Bytes> held_;
  int64_t held_first_ = 0;
  int64_t held_end_ = 0;
};

/// Visits a part's elements in order, widened, in blocks. The visitor also gets the position of the first in the part.
template <class T, class Visitor>
void for_each_block(const Tensor& tensor, Part part, Visitor visit) {
  Cursor cursor(tensor, part);
  std::array<T, kBlock> buffer;
  for (int64_t done = 0; done < part.count; done += kBlock) {
    const std::span block = std::span(buffer).first(std::min(kBlock, part.count - done));
    cursor.read(block);
    visit(block, done);
  }
}

/// Whether a test holds for all blocks. It may run on several threads at once.
bool all_blocks(const Tensor& tensor, const std::function<bool(std::span<const double>)>& holds);

template <class Predicate>
bool all_floats(const Tensor& tensor, Predicate holds) {
  return all_blocks(tensor, [=](std::span<const double> block) {
    return vectorized([=] {
      int64_t failures = 0;  // A loop that could end early would not become vector code.
      for (const double value : block) failures += holds(value) ? 0 : 1;
      return failures == 0;
    });
  });
}

/// A deferred tensor of `type`, whose elements are those of `source` once `change` has worked on each block.
template <class T, class Change>
Tensor transformed(const Tensor& source, ElementType type, Change change) {
  return Tensor::in_parts(type, source.extents(), source.grain(), [=](int64_t first, int64_t count, std::byte* target) {
    for_each_block<T>(source, {.first = first, .count = count}, [&](std::span<T> block, int64_t done) {
      change(block);
      store(type, target, done, block);
    });
  });
}

/// Declines a float that an integer type does not hold. `saturate` turns what is too large for a float type into its
/// largest number.
Tensor cast(const Tensor& source, ElementType type, bool saturate = false);

}  // namespace regraft::engine::kernels
