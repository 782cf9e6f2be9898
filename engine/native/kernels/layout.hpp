#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "engine/native/registry.hpp"

// Extents, and walks over the elements that they span.
namespace regraft::engine::kernels {

using Integers = std::vector<int64_t>;

/// The most elements that a kernel makes or visits. Two such numbers can be added, and most multiplied.
inline constexpr int64_t kMostElements = int64_t{1} << 32;
/// The same, for kernels that keep a widened copy or a position for each element, or take several steps for each.
inline constexpr int64_t kMostWidened = int64_t{1} << 27;

/// The product of `extents`. Declines if one is negative, or if those that are not 0 multiply to more than `most`.
int64_t count_of(std::span<const int64_t> extents, int64_t most = kMostElements);
/// An axis or an index that may count from the end. Declines if it is out of range.
int64_t position_in(int64_t position, int64_t size);
size_t axis_of(const Tensor& tensor, int64_t axis);
/// Declines on an axis that comes twice.
std::vector<size_t> distinct_axes_of(const Tensor& tensor, const Integers& axes);

/// A tensor as three axes: one of its own, and all those before and after it.
struct AroundAxis {
  AroundAxis(const Extents& extents, size_t axis);
  [[nodiscard]] int64_t offset(int64_t before, int64_t along, int64_t after) const {
    return (before * size + along) * inner + after;
  }

  int64_t outer;
  int64_t size;
  int64_t inner;
};

Extents with_extent(Extents extents, size_t axis, int64_t extent);
Extents joined(std::span<const int64_t> first, std::span<const int64_t> second);
/// As NumPy broadcasts. Declines where it cannot.
Extents broadcast_extents(const Extents& a, const Extents& b);
Extents broadcast_extents(std::span<const Tensor> tensors);

/// Where the element with given coordinates lies, counted in elements.
struct Layout {
  Integers strides;
  int64_t start = 0;
};

Layout row_major(const Extents& extents);
/// Reads a row-major tensor of `extents` as if it were broadcast to `target`. Declines where it cannot be.
Layout broadcast_layout(const Extents& extents, const Extents& target);

/// A walk over all coordinates within some extents, in several layouts at once.
struct Walk {
  /// The same walk over the fewest axes, but at least `least_rank`.
  [[nodiscard]] Walk simplified(size_t least_rank) const;
  /// The walk over only `count` coordinates of one axis.
  [[nodiscard]] Walk narrowed(size_t axis, int64_t first, int64_t count) const;

  Extents extents;
  std::vector<Layout> layouts;
};

/// Consecutive elements in row-major order.
struct Part {
  int64_t first;
  int64_t count;
};

inline Part all_of(const Tensor& tensor) { return {.first = 0, .count = static_cast<int64_t>(tensor.count())}; }
/// The grain of what reads the same part of each of `tensors`.
int64_t coarsest_grain(std::span<const Tensor> tensors);

/// Cuts a part of a walk into walks of their own, at most two for each axis.
void for_each_box(const Walk& walk, Part part, const std::function<void(Walk box)>& visit);

/// Consecutive elements of a walk, as one of its layouts has them.
struct Run {
  int64_t start;
  int64_t step;
  [[nodiscard]] int64_t operator[](int64_t i) const { return start + i * step; }
};

/// The longest run. Several widened ones fit the first-level cache.
inline constexpr int64_t kBlock = 512;

/// Cuts the walk into pieces of at most `kBlock` elements, and visits them in order with a run for each layout.
void for_each_run(const Walk& walk, const std::function<void(std::span<const Run> runs, int64_t length)>& visit);
/// Where the layout puts each element, in row-major order of the coordinates.
Integers offsets_of(const Extents& extents, const Layout& layout);
/// Steps to the next coordinates in row-major order. False once it has wrapped around to zeros.
bool step_coordinates(std::span<int64_t> coordinates, std::span<const int64_t> extents);

}  // namespace regraft::engine::kernels
