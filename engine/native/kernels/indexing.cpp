// Kernels that read or write at positions that a tensor holds, or that find such positions.

#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>

#include "engine/native/kernels/combiners.hpp"
#include "engine/native/kernels/copy.hpp"
#include "engine/native/kernels/families.hpp"
#include "engine/native/kernels/planes.hpp"

namespace regraft::engine::kernels {
namespace {

Tensor select(const Tensor& condition, const Tensor& chosen, const Tensor& otherwise) {
  require(condition.type() == ElementType::boolean, "the condition is not boolean");
  const Extents extents = broadcast_extents(std::vector{condition, chosen, otherwise});
  const std::vector operands{expanded(condition, extents), expanded(chosen, extents), expanded(otherwise, extents)};
  const auto move = [flags = operands[0]](std::span<const Tensor> sources, int64_t width, Part part,
                                          std::byte* target) {
    const auto size = static_cast<size_t>(part.count * width);
    sources[1].copy_to({target, size}, part.first * width);
    const Bytes is_chosen = flags.bytes(part.first, part.count);
    const Bytes elements = sources[0].bytes(part.first * width, size);
    with_width(width, [count = part.count, chooses = is_chosen.data(), from = elements.data(), target](auto constant) {
      for (int64_t i = 0; i < count; ++i) {
        if (chooses[i] != std::byte{0}) std::memcpy(target + i * constant, from + i * constant, constant);
      }
    });
  };
  return rearranged({operands[1], operands[2]}, extents, move, coarsest_grain(operands));
}

Tensor gather(const Tensor& x, const Tensor& indices, int64_t axis) {
  const size_t along = axis_of(x, axis);
  const std::span extents(x.extents());
  Integers positions = indices_in(indices);
  for (int64_t& position : positions) position = position_in(position, extents[along]);
  Extents result = joined(joined(extents.first(along), indices.extents()), extents.subspan(along + 1));
  count_of(result);
  return taken(x, along, std::move(positions)).reshaped(std::move(result));
}

/// The rows that some indices address, once a tensor is viewed as a matrix.
struct Addressed {
  Extents matrix;
  Integers rows;
  Extents extents;  ///< Of those rows, as the operator lays them out.
};

/// Each index replaces its own coordinate along `axis`.
Addressed address_elements(const Tensor& x, const Tensor& indices, int64_t axis) {
  require(indices.rank() == x.rank(), "the ranks differ");
  const size_t along = axis_of(x, axis);
  for (size_t other = 0; other < x.rank(); ++other) {
    require(other == along || indices.extents()[other] <= x.extents()[other], "the indices are larger than the data");
  }
  Layout layout = row_major(x.extents());
  const int64_t stride = std::exchange(layout.strides[along], 0);
  Integers rows = offsets_of(indices.extents(), layout);
  const Integers positions = indices_in(indices);
  for (size_t i = 0; i < rows.size(); ++i) rows[i] += position_in(positions[i], x.extents()[along]) * stride;
  return {{count_of(x.extents()), 1}, std::move(rows), indices.extents()};
}

/// The last axis of `indices` holds leading coordinates, which follow the `batch_rank` that both tensors share.
Addressed address_slices(const Tensor& x, const Tensor& indices, int64_t batch_rank) {
  require(0 <= batch_rank && batch_rank < std::ssize(indices.extents()), "the batch axes do not fit the indices");
  const std::span extents(x.extents());
  const std::span tuples = std::span(indices.extents()).first(indices.rank() - 1);
  const int64_t depth = indices.extents().back();
  require(batch_rank + depth <= std::ssize(extents), "an index has too many coordinates");
  require(std::ranges::equal(extents.first(batch_rank), tuples.first(batch_rank)), "the batch sizes differ");

  const Integers coordinates = indices_in(indices);
  const int64_t per_batch = count_of(tuples.subspan(batch_rank));
  const std::span inner = extents.subspan(batch_rank + depth);
  Addressed addressed{{count_of(extents.first(batch_rank + depth)), count_of(inner)}, {}, joined(tuples, inner)};
  count_of(addressed.extents);
  addressed.rows.resize(count_of(tuples));
  for (int64_t tuple = 0; tuple < std::ssize(addressed.rows); ++tuple) {
    int64_t& row = addressed.rows[tuple] = tuple / per_batch;
    for (int64_t i = 0; i < depth; ++i) {
      row = row * extents[batch_rank + i] + position_in(coordinates[tuple * depth + i], extents[batch_rank + i]);
    }
  }
  return addressed;
}

Tensor gathered(const Tensor& x, Addressed addressed) {
  return taken(x.reshaped(addressed.matrix), 0, std::move(addressed.rows)).reshaped(std::move(addressed.extents));
}

Tensor overwritten(const Tensor& x, const Addressed& addressed, const Tensor& updates) {
  const int64_t height = addressed.matrix[0];
  Integers sources(height);
  std::iota(sources.begin(), sources.end(), 0);
  for (int64_t i = 0; i < std::ssize(addressed.rows); ++i) {
    require(std::exchange(sources[addressed.rows[i]], height + i) < height, "two updates go to one place");
  }
  const Tensor rows = updates.reshaped({std::ssize(addressed.rows), addressed.matrix[1]});
  return taken(concatenated({x.reshaped(addressed.matrix), rows}, 0), 0, std::move(sources)).reshaped(x.extents());
}

Tensor scattered(const Tensor& x, const Addressed& addressed, const Tensor& updates,
                 const std::optional<std::string>& function) {
  require(updates.extents() == addressed.extents && updates.type() == x.type(), "the updates do not fit the indices");
  count_of(x.extents(), kMostWidened);
  if (!function) return overwritten(x, addressed, updates);
  return with_wide_type(x.type(), [&]<class T>(T) {
    const Combiner<T>& combiner = combiner_named<T>(*function);
    require_defined(*function, updates);
    std::vector<T> values = widened<T>(x);
    const std::vector<T> changes = widened<T>(updates);
    const int64_t width = addressed.matrix[1];
    for (int64_t i = 0; i < std::ssize(addressed.rows); ++i) {
      combiner.apply(std::span(values).subspan(addressed.rows[i] * width, width), changes.data() + i * width);
    }
    return narrowed(x.type(), x.extents(), std::move(values));
  });
}

/// Reverses the first `lengths[b]` steps of each sequence b.
Tensor reverse_sequences(const Tensor& x, const Integers& lengths, int64_t batch_axis, int64_t time_axis) {
  const std::vector<size_t> axes = distinct_axes_of(x, {batch_axis, time_axis});
  const AroundAxis batch(x.extents(), axes[0]);
  const AroundAxis time(x.extents(), axes[1]);
  require(std::ssize(lengths) == batch.size, "there must be one length for each sequence");
  Integers positions(count_of(x.extents(), kMostWidened));
  for (int64_t i = 0; i < std::ssize(positions); ++i) {
    const int64_t length = lengths[i / batch.inner % batch.size];
    require(0 <= length && length <= time.size, "a length is out of range");
    const int64_t step = i / time.inner % time.size;
    positions[i] = step < length ? i + (length - 1 - 2 * step) * time.inner : i;
  }
  return picked(x, std::move(positions), x.extents());
}

/// The coordinates of the elements that are not zero, one in each column.
Tensor nonzero(const Tensor& x) {
  require(is_number(x.type()), "the elements are no numbers");
  count_of(x.extents(), kMostWidened);
  Integers found;
  for_each_block<double>(x, all_of(x), [&](std::span<double> block, int64_t first) {
    for (int64_t i = 0; i < std::ssize(block); ++i) {
      if (block[i] != 0) found.push_back(first + i);
    }
  });
  const Extents extents{std::ssize(x.extents()), std::ssize(found)};
  Integers coordinates;
  coordinates.reserve(count_of(extents, kMostWidened));
  for (size_t axis = 0; axis < x.rank(); ++axis) {
    const AroundAxis view(x.extents(), axis);
    for (const int64_t position : found) coordinates.push_back(position / view.inner % view.size);
  }
  return narrowed(ElementType::i64, extents, std::move(coordinates));
}

/// Where the `count` largest or smallest elements along `axis` are, the most extreme first.
Tensor extreme_positions(const Tensor& x, int64_t axis, int64_t count, bool largest, bool last_wins_ties) {
  count_of(x.extents(), kMostWidened);
  const AroundAxis view(x.extents(), axis_of(x, axis));
  require(0 <= count && count <= view.size, "there are not that many elements");
  const Extents extents = with_extent(x.extents(), axis_of(x, axis), count);
  Integers positions(count_of(extents));
  with_wide_type(x.type(), [&]<class T>(T) {
    const std::vector<T> values = widened<T>(x);
    require(std::ranges::none_of(values, [](T value) { return std::isnan(value); }), "a NaN has no place in the order");
    Integers order(view.size);
    for (int64_t lane = 0; lane < view.outer * view.inner; ++lane) {
      const int64_t before = lane / view.inner;
      const int64_t after = lane % view.inner;
      std::iota(order.begin(), order.end(), 0);
      std::partial_sort(order.begin(), order.begin() + count, order.end(), [&](int64_t i, int64_t j) {
        const T a = values[view.offset(before, i, after)];
        const T b = values[view.offset(before, j, after)];
        if (a == b) return last_wins_ties ? i > j : i < j;
        return (a > b) == largest;
      });
      for (int64_t i = 0; i < count; ++i) positions[(before * count + i) * view.inner + after] = order[i];
    }
  });
  return narrowed(ElementType::i64, extents, std::move(positions));
}

Tensor gather_elements(const Tensor& x, const Tensor& indices, int64_t axis) {
  return gathered(x, address_elements(x, indices, axis));
}

Tensor gather_nd(const Tensor& x, const Tensor& indices, int64_t batch_rank) {
  return gathered(x, address_slices(x, indices, batch_rank));
}

Tensor scatter_elements(const Tensor& x, const Tensor& indices, const Tensor& updates, int64_t axis,
                        const std::optional<std::string>& function) {
  return scattered(x, address_elements(x, indices, axis), updates, function);
}

Tensor scatter_nd(const Tensor& x, const Tensor& indices, const Tensor& updates,
                  const std::optional<std::string>& function) {
  return scattered(x, address_slices(x, indices, 0), updates, function);
}

/// The axis stays, with size 1.
Tensor arg_extreme(const Tensor& x, int64_t axis, bool largest, bool last_wins_ties) {
  return extreme_positions(x, axis, 1, largest, last_wins_ties);
}

/// The values, and then their positions.
std::vector<Tensor> top(const Tensor& x, int64_t axis, int64_t count, bool largest) {
  const Tensor positions = extreme_positions(x, axis, count, largest, false);
  return {gather_elements(x, positions, axis), positions};
}

}  // namespace

void add_indexing_kernels(NativeRegistry& registry) {
  registry.add("select", select);
  registry.add("gather", gather);
  registry.add("gather_elements", gather_elements);
  registry.add("gather_nd", gather_nd);
  registry.add("scatter_elements", scatter_elements);
  registry.add("scatter_nd", scatter_nd);
  registry.add("reverse_sequences", reverse_sequences);
  registry.add("nonzero", nonzero);
  registry.add("arg_extreme", arg_extreme);
  registry.add("top", top);
}

}  // namespace regraft::engine::kernels
