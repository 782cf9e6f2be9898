// Kernels that move elements by a pattern that does not depend on data.

#include <cstring>
#include <utility>

#include "engine/native/kernels/copy.hpp"
#include "engine/native/kernels/elements.hpp"
#include "engine/native/kernels/families.hpp"

namespace regraft::engine::kernels {
namespace {

Tensor reshape(const Tensor& x, const Extents& extents) {
  require(element_count(extents) == x.count(), "the element counts differ");
  return x.reshaped(extents);
}

Tensor transpose(const Tensor& x, const Integers& permutation) {
  require(permutation.size() == x.rank(), "the permutation does not fit the rank");
  const Integers strides = row_major(x.extents()).strides;
  Extents extents;
  Layout layout;
  for (const size_t axis : distinct_axes_of(x, permutation)) {
    extents.push_back(x.extents()[axis]);
    layout.strides.push_back(strides[axis]);
  }
  return strided(x, extents, layout);
}

/// Takes `lengths[i]` elements along `axes[i]`, from `starts[i]` on.
Tensor slice(const Tensor& x, const Integers& axes, const Integers& starts, const Integers& steps,
             const Integers& lengths) {
  require(starts.size() == axes.size() && steps.size() == axes.size() && lengths.size() == axes.size(),
          "the lists differ in length");
  Extents extents = x.extents();
  Layout layout = row_major(extents);
  const std::vector<size_t> sliced = distinct_axes_of(x, axes);
  for (size_t i = 0; i < sliced.size(); ++i) {
    const int64_t size = std::exchange(extents[sliced[i]], lengths[i]);
    require(steps[i] != 0 && lengths[i] >= 0, "the slice is not defined");
    if (lengths[i] == 0) continue;
    require(0 <= starts[i] && starts[i] < size, "the slice starts out of range");
    const int64_t further = steps[i] > 0 ? (size - 1 - starts[i]) / steps[i] : -(starts[i] / steps[i]);
    require(lengths[i] - 1 <= further, "the slice ends out of range");
    layout.start += starts[i] * layout.strides[sliced[i]];
    if (lengths[i] > 1) layout.strides[sliced[i]] *= steps[i];
  }
  return strided(x, extents, layout);
}

std::vector<Tensor> split(const Tensor& x, int64_t axis, const Integers& sizes) {
  std::vector<Tensor> parts;
  int64_t start = 0;
  for (const int64_t size : sizes) {
    parts.push_back(slice(x, {axis}, {start}, {1}, {size}));
    start += size;
  }
  require(start == x.extents()[axis_of(x, axis)], "the sizes do not add up");
  return parts;
}

Tensor fill(const Extents& extents, const Tensor& value) { return expanded(reshape(value, {}), extents); }

Tensor tile(const Tensor& x, const Integers& repeats) {
  require(repeats.size() == x.rank(), "the repeats do not fit the rank");
  Extents once;
  Extents repeated;
  for (size_t axis = 0; axis < x.rank(); ++axis) {
    once.insert(once.end(), {1, x.extents()[axis]});
    repeated.insert(repeated.end(), {repeats[axis], x.extents()[axis]});
  }
  const Tensor tiles = expanded(x.reshaped(once), repeated);
  Extents extents = x.extents();
  for (size_t axis = 0; axis < x.rank(); ++axis) extents[axis] *= repeats[axis];
  return tiles.reshaped(extents);
}

/// The position that padding reads in place of one that lies outside `size` elements.
int64_t padded_position(int64_t position, int64_t size, std::string_view mode) {
  if (mode == "constant") return kFiller;
  require(size > 0, "there is nothing to pad with");
  if (mode == "edge") return position < 0 ? 0 : size - 1;
  if (mode == "wrap") return (position % size + size) % size;
  require(mode == "reflect" || mode == "symmetric", "the mode is not known");
  const int64_t repeats_edge = mode == "symmetric" ? 1 : 0;
  const int64_t mirrored = position < 0 ? -position - repeats_edge : 2 * (size - 1) - position + repeats_edge;
  require(0 <= mirrored && mirrored < size, "the padding is wider than what it reflects");
  return mirrored;
}

/// A negative amount cuts.
Tensor pad(const Tensor& x, const Integers& begin, const Integers& end, const std::string& mode,
           const std::optional<Tensor>& value) {
  require(begin.size() == x.rank() && end.size() == x.rank(), "the amounts do not fit the rank");
  const Tensor filler = value ? cast(reshape(*value, {}), x.type()) : zero_of(x.type());
  Tensor result = x;
  for (size_t axis = 0; axis < x.rank(); ++axis) {
    if (begin[axis] == 0 && end[axis] == 0) continue;
    const int64_t size = x.extents()[axis];
    const auto [least, most] = std::minmax(begin[axis], end[axis]);
    require(least >= -size && most <= kMostElements, "an amount is out of range");
    require(mode == "constant" || least >= 0 || most <= 0, "runtimes disagree on whether to cut or to pad first");
    Integers positions(count_of(std::array{size + least + most}, kMostWidened));
    for (int64_t i = 0; i < std::ssize(positions); ++i) {
      const int64_t position = i - begin[axis];
      positions[i] = 0 <= position && position < size ? position : padded_position(position, size, mode);
    }
    result = taken(result, axis, std::move(positions), filler);
  }
  return result;
}

/// Zeroes, in each matrix, the diagonals below `lowest` and above `highest`.
Tensor band(const Tensor& x, std::optional<int64_t> lowest, std::optional<int64_t> highest) {
  require(x.rank() >= 2, "the tensor holds no matrices");
  const AroundAxis view(x.extents(), x.rank() - 2);
  const auto move = [=](std::span<const Tensor> sources, int64_t width, Part /*all*/, std::byte* target) {
    sources[0].copy_to({target, sources[0].byte_size()});
    const Bytes zero = sources[1].bytes();
    for (int64_t row = 0; row < view.outer * view.size; ++row) {
      for (int64_t column = 0; column < view.inner; ++column) {
        const int64_t diagonal = column - row % view.size;
        if (diagonal < lowest.value_or(diagonal) || diagonal > highest.value_or(diagonal)) {
          std::memcpy(target + (row * view.inner + column) * width, zero.data(), width);
        }
      }
    }
  };
  return rearranged({x, zero_of(x.type())}, x.extents(), move);
}

}  // namespace

void add_movement_kernels(NativeRegistry& registry) {
  registry.add("reshape", reshape);
  registry.add("transpose", transpose);
  registry.add("concat", concatenated);
  registry.add("slice", slice);
  registry.add("split", split);
  registry.add("expand", expanded);
  registry.add("fill", fill);
  registry.add("tile", tile);
  registry.add("pad", pad);
  registry.add("band", band);
}

}  // namespace regraft::engine::kernels
