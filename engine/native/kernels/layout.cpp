#include "engine/native/kernels/layout.hpp"

#include <algorithm>
#include <numeric>

namespace regraft::engine::kernels {

int64_t count_of(std::span<const int64_t> extents, int64_t most) {
  int64_t count = 1;
  for (const int64_t extent : extents) {
    require(extent >= 0, "a size is negative");
    require(extent <= most / count, "the tensor is too large");
    count *= std::max<int64_t>(extent, 1);
  }
  return std::ranges::count(extents, 0) > 0 ? 0 : count;
}

int64_t position_in(int64_t position, int64_t size) {
  require(-size <= position && position < size, "an axis or an index is out of range");
  return position < 0 ? position + size : position;
}

size_t axis_of(const Tensor& tensor, int64_t axis) { return position_in(axis, std::ssize(tensor.extents())); }

std::vector<size_t> distinct_axes_of(const Tensor& tensor, const Integers& axes) {
  std::vector<size_t> distinct;
  for (const int64_t axis : axes) {
    require(std::ranges::count(distinct, axis_of(tensor, axis)) == 0, "an axis comes twice");
    distinct.push_back(axis_of(tensor, axis));
  }
  return distinct;
}

AroundAxis::AroundAxis(const Extents& extents, size_t axis)
    : outer(count_of(std::span(extents).first(axis))),
      size(extents[axis]),
      inner(count_of(std::span(extents).subspan(axis + 1))) {}

Extents with_extent(Extents extents, size_t axis, int64_t extent) {
  extents[axis] = extent;
  return extents;
}

Extents joined(std::span<const int64_t> first, std::span<const int64_t> second) {
  Extents both(first.size() + second.size());
  std::ranges::copy(second, std::ranges::copy(first, both.begin()).out);
  return both;
}

Extents broadcast_extents(const Extents& a, const Extents& b) {
  const Extents& shorter = a.size() < b.size() ? a : b;
  Extents result = a.size() < b.size() ? b : a;
  const std::span aligned = std::span(result).last(shorter.size());
  for (size_t axis = 0; axis < shorter.size(); ++axis) {
    if (aligned[axis] == 1) aligned[axis] = shorter[axis];
    require(shorter[axis] == 1 || shorter[axis] == aligned[axis], "the shapes do not broadcast");
  }
  count_of(result);
  return result;
}

Extents broadcast_extents(std::span<const Tensor> tensors) {
  Extents result;
  for (const Tensor& tensor : tensors) result = broadcast_extents(result, tensor.extents());
  return result;
}

Layout row_major(const Extents& extents) {
  Integers strides(extents.size());
  std::exclusive_scan(extents.rbegin(), extents.rend(), strides.rbegin(), int64_t{1}, std::multiplies());
  return {std::move(strides)};
}

Layout broadcast_layout(const Extents& extents, const Extents& target) {
  require(broadcast_extents(extents, target) == target, "the shapes do not broadcast");
  Integers strides = row_major(extents).strides;
  for (size_t axis = 0; axis < extents.size(); ++axis) {
    if (extents[axis] == 1) strides[axis] = 0;
  }
  return {joined(Integers(target.size() - extents.size(), 0), strides)};
}

Walk Walk::simplified(size_t least_rank) const {
  Walk result;
  for (const Layout& layout : layouts) result.layouts.push_back({.start = layout.start});
  for (size_t axis = 0; axis < extents.size(); ++axis) {
    if (extents[axis] == 1) continue;
    bool continues = !result.extents.empty();
    for (size_t i = 0; continues && i < layouts.size(); ++i) {
      continues = result.layouts[i].strides.back() == layouts[i].strides[axis] * extents[axis];
    }
    if (!continues) result.extents.push_back(1);
    result.extents.back() *= extents[axis];
    for (size_t i = 0; i < layouts.size(); ++i) {
      result.layouts[i].strides.resize(result.extents.size());
      result.layouts[i].strides.back() = layouts[i].strides[axis];
    }
  }
  while (result.extents.size() < least_rank) {
    result.extents.insert(result.extents.begin(), 1);
    for (Layout& layout : result.layouts) layout.strides.insert(layout.strides.begin(), 0);
  }
  return result;
}

Walk Walk::narrowed(size_t axis, int64_t first, int64_t count) const {
  Walk result = *this;
  result.extents[axis] = count;
  for (Layout& layout : result.layouts) layout.start += first * layout.strides[axis];
  return result;
}

int64_t coarsest_grain(std::span<const Tensor> tensors) {
  size_t grain = 1;
  for (const Tensor& tensor : tensors) grain = std::max(grain, tensor.grain());
  return static_cast<int64_t>(grain);
}

void for_each_box(const Walk& walk, Part part, const std::function<void(Walk)>& visit) {
  const Integers units = row_major(walk.extents).strides;
  while (part.count > 0) {
    Walk box = walk;
    int64_t covered = 0;
    for (size_t axis = 0; covered == 0; ++axis) {
      const int64_t coordinate = part.first / units[axis] % walk.extents[axis];
      const int64_t steps =
          part.first % units[axis] == 0 ? std::min(part.count / units[axis], walk.extents[axis] - coordinate) : 0;
      box.extents[axis] = std::max<int64_t>(steps, 1);
      for (Layout& layout : box.layouts) layout.start += coordinate * layout.strides[axis];
      covered = steps * units[axis];
    }
    visit(std::move(box));
    part = {.first = part.first + covered, .count = part.count - covered};
  }
}

bool step_coordinates(std::span<int64_t> coordinates, std::span<const int64_t> extents) {
  for (size_t axis = coordinates.size(); axis-- > 0;) {
    if (++coordinates[axis] < extents[axis]) return true;
    coordinates[axis] = 0;
  }
  return false;
}

void for_each_run(const Walk& walk, const std::function<void(std::span<const Run>, int64_t)>& visit) {
  if (std::ranges::count(walk.extents, 0) > 0) return;
  const auto [extents, layouts] = walk.simplified(1);
  Integers row(extents.size() - 1, 0);
  std::vector<Run> runs(layouts.size());
  do {
    for (size_t i = 0; i < layouts.size(); ++i) {
      const Integers& strides = layouts[i].strides;
      runs[i] = {std::inner_product(row.begin(), row.end(), strides.begin(), layouts[i].start), strides.back()};
    }
    for (int64_t done = 0; done < extents.back(); done += kBlock) {
      visit(runs, std::min(kBlock, extents.back() - done));
      for (Run& run : runs) run.start = run[kBlock];
    }
  } while (step_coordinates(row, extents));
}

Integers offsets_of(const Extents& extents, const Layout& layout) {
  Integers offsets;
  offsets.reserve(count_of(extents, kMostWidened));
  for_each_run({extents, {layout}}, [&](std::span<const Run> runs, int64_t length) {
    for (int64_t i = 0; i < length; ++i) offsets.push_back(runs[0][i]);
  });
  return offsets;
}

}  // namespace regraft::engine::kernels
