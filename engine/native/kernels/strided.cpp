// Transposing, slicing and broadcasting, of any part of the result, while little of the source is in memory.

#include <algorithm>
#include <cstdlib>

#include "engine/native/kernels/copy.hpp"
#include "engine/native/kernels/planes.hpp"

namespace regraft::engine::kernels {
namespace {

// All in bytes. A window of the source stays in the second-level cache.
constexpr int64_t kWindow = int64_t{256} << 10U;
// Reading this much costs about as much as a system call.
constexpr int64_t kWidestGapToRead = 4096;
// A transposition is computed in bands, and each band takes a pass over the source.
constexpr int64_t kSmallestBand = int64_t{1536} << 10U;
constexpr int64_t kMostPassesOverShortRows = 4;
// Windows with a multiple of this many rows leave no partial tiles.
constexpr int64_t kRowsPerTile = 16;

int64_t divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }

/// From the lowest to the highest element that a walk reads, over its axes from `first_axis` on.
Part hull_of(const Walk& walk, size_t first_axis = 0) {
  Part hull{.first = walk.layouts[0].start, .count = 1};
  for (size_t axis = first_axis; axis < walk.extents.size(); ++axis) {
    const int64_t reach = (walk.extents[axis] - 1) * walk.layouts[0].strides[axis];
    hull.first += std::min<int64_t>(reach, 0);
    hull.count += std::abs(reach);
  }
  return hull;
}

/// The axis on which the source's elements lie furthest apart.
size_t widest_axis(const Walk& walk) {
  Integers distances = walk.layouts[0].strides;
  for (size_t axis = 0; axis < distances.size(); ++axis) {
    distances[axis] = walk.extents[axis] > 1 ? std::abs(distances[axis]) : 0;
  }
  return std::ranges::max_element(distances) - distances.begin();
}

void copy_hull(Walk box, const Tensor& source, int64_t width, std::byte* target) {
  const Part hull = hull_of(box);
  box.layouts[0].start -= hull.first;
  copy_elements(box, width, source.bytes(hull.first * width, hull.count * width).data(), target);
}

/// Reads what each step along `axis` needs by itself, and so leaves out the gaps between them.
void copy_rows(Walk box, size_t axis, const Tensor& source, int64_t width, std::byte* target) {
  Layout& from = box.layouts[0];
  const Part row = hull_of(box.narrowed(axis, 0, 1));
  const auto size = static_cast<size_t>(row.count * width);
  const auto rows = std::make_unique_for_overwrite<std::byte[]>(box.extents[axis] * size);  // NOLINT(*-avoid-c-arrays)
  for (int64_t i = 0; i < box.extents[axis]; ++i) {
    source.copy_to({&rows[i * size], size}, (row.first + i * from.strides[axis]) * width);
  }
  from.start -= row.first;
  from.strides[axis] = row.count;
  copy_elements(box, width, rows.get(), target);
}

void copy_in_windows(const Walk& box, const Tensor& source, int64_t width, std::byte* target) {
  if (hull_of(box).count * width <= kWindow || source.grain() > 1) return copy_hull(box, source, width, target);
  const size_t axis = widest_axis(box);
  const int64_t row = hull_of(box.narrowed(axis, 0, 1)).count * width;
  const int64_t pitch = std::abs(box.layouts[0].strides[axis]) * width;
  const FileRange* range = source.file_range();
  const bool skips_gaps = range != nullptr && !range->file->is_in_memory() && pitch - row > kWidestGapToRead;
  int64_t rows = std::max<int64_t>(kWindow / (skips_gaps ? row : std::max(row, pitch)), 1);
  if (rows > kRowsPerTile) rows -= rows % kRowsPerTile;
  for (int64_t done = 0; done < box.extents[axis]; done += rows) {
    const Walk window = box.narrowed(axis, done, std::min(rows, box.extents[axis] - done));
    if (rows == 1) {
      copy_in_windows(window, source, width, target);
    } else if (skips_gaps) {
      copy_rows(window, axis, source, width, target);
    } else {
      copy_hull(window, source, width, target);
    }
  }
}

/// What is stored may be read several times over. What is computed is read once.
int64_t grain_of(const Walk& walk, const Tensor& source) {
  const int64_t count = count_of(walk.extents);
  if (count == 0 || source.grain() > 1) return count;
  const auto moves_on = [&](size_t axis) {
    const int64_t stride = std::abs(walk.layouts[0].strides[axis]);
    const int64_t inner = hull_of(walk, axis + 1).count;
    return stride >= inner || (stride == 0 && (inner == 1 || !source.is_deferred()));
  };
  size_t axis = 0;
  while (axis < walk.extents.size() && moves_on(axis)) ++axis;
  if (axis == walk.extents.size()) return 1;

  const int64_t row = walk.layouts[1].strides[axis];
  const int64_t slab = row * walk.extents[axis];
  if (source.is_deferred()) return slab;
  const int64_t width = std::max(traits(source.type()).bits / 8, 1);
  if (hull_of(walk, axis).count * width <= kWidestGapToRead) return 1;
  const int64_t pitch = std::abs(walk.layouts[0].strides[widest_axis(walk)]) * width;
  const int64_t passes =
      std::min(divide_up(slab * width, kSmallestBand), std::max(pitch / kWidestGapToRead, kMostPassesOverShortRows));
  const int64_t rows = divide_up(walk.extents[axis], passes);
  return row * std::min(rows > kRowsPerTile ? divide_up(rows, kRowsPerTile) * kRowsPerTile : rows, walk.extents[axis]);
}

}  // namespace

Tensor strided(const Tensor& x, const Extents& extents, const Layout& layout) {
  const int64_t count = count_of(extents);
  const Walk walk = Walk{extents, {layout, row_major(extents)}}.simplified(1);
  const bool is_contiguous = walk.extents.size() == 1 && walk.layouts[0].strides == walk.layouts[1].strides;
  if (is_contiguous && count == static_cast<int64_t>(x.count())) return x.reshaped(extents);
  const auto move = [walk](std::span<const Tensor> sources, int64_t width, Part part, std::byte* target) {
    for_each_box(walk, part, [&](Walk box) {
      box.layouts[1].start -= part.first;
      copy_in_windows(box, sources[0], width, target);
    });
  };
  return rearranged({x}, extents, move, grain_of(walk, x));
}

Tensor expanded(const Tensor& x, const Extents& extents) {
  return x.extents() == extents ? x : strided(x, extents, broadcast_layout(x.extents(), extents));
}

}  // namespace regraft::engine::kernels
