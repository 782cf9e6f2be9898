// Joining tensors along an axis, of any part of the result.

#include <algorithm>

#include "engine/native/kernels/copy.hpp"
#include "engine/native/kernels/planes.hpp"

namespace regraft::engine::kernels {
namespace {

/// The result as a matrix, to which each source gives some columns.
class Columns {
 public:
  Columns(const std::vector<Tensor>& sources, size_t axis) : rows_(AroundAxis(sources[0].extents(), axis).outer) {
    for (const Tensor& source : sources) {
      starts_.push_back(starts_.back() + count_of(std::span(source.extents()).subspan(axis)));
    }
  }

  [[nodiscard]] int64_t grain(const std::vector<Tensor>& sources) const {
    if (rows_ == 1) return coarsest_grain(sources);
    int64_t rows = 0;
    for (size_t i = 0; i < sources.size(); ++i) {
      const auto own = static_cast<int64_t>(sources[i].grain());
      if (own > 1) rows = std::max(rows, (own + width_of(i) - 1) / width_of(i));
    }
    return rows * starts_.back();
  }

  void operator()(std::span<const Tensor> sources, int64_t width, Part part, std::byte* target) const {
    const int64_t total = starts_.back();
    // The search spares a part that lies in one row a look at all sources.
    size_t i = std::ranges::upper_bound(starts_, part.first % total) - starts_.begin() - 1;
    for (int64_t left = part.count; left > 0; i = (i + 1) % sources.size()) {
      const int64_t first = elements_before(i, part.first);
      const Part own{.first = first, .count = elements_before(i, part.first + part.count) - first};
      left -= own.count;
      if (own.count == 0) continue;
      const auto size = static_cast<size_t>(own.count * width);
      if (rows_ == 1) {
        sources[i].copy_to({target + (starts_[i] + first - part.first) * width, size}, first * width);
        continue;
      }
      const Bytes bytes = sources[i].bytes(first * width, size);
      const Walk walk{{rows_, width_of(i)}, {{{width_of(i), 1}, -first}, {{total, 1}, starts_[i] - part.first}}};
      for_each_box(walk, own, [&](const Walk& box) { copy_elements(box, width, bytes.data(), target); });
    }
  }

 private:
  [[nodiscard]] int64_t width_of(size_t source) const { return starts_[source + 1] - starts_[source]; }

  /// How many of a source's elements lie before a position in the result.
  [[nodiscard]] int64_t elements_before(size_t source, int64_t position) const {
    const int64_t in_row = std::clamp<int64_t>(position % starts_.back() - starts_[source], 0, width_of(source));
    return position / starts_.back() * width_of(source) + in_row;
  }

  int64_t rows_;
  Integers starts_{0};
};

}  // namespace

Tensor concatenated(const std::vector<Tensor>& parts, int64_t axis) {
  require(!parts.empty(), "there is no operand");
  const size_t along = axis_of(parts[0], axis);
  const Extents others = with_extent(parts[0].extents(), along, 0);
  Extents extents = others;
  for (const Tensor& part : parts) {
    require(part.rank() == others.size() && with_extent(part.extents(), along, 0) == others, "the shapes differ");
    extents[along] += part.extents()[along];
    count_of(extents);
  }
  const Columns columns(parts, along);
  return rearranged(parts, extents, columns, columns.grain(parts));
}

}  // namespace regraft::engine::kernels
