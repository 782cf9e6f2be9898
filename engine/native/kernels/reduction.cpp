// Kernels that combine the elements along axes.

#include <cmath>

#include "engine/native/kernels/combiners.hpp"
#include "engine/native/kernels/families.hpp"

namespace regraft::engine::kernels {
namespace {

/// `kept` is the extents of `x`, with 1 for each reduced axis.
template <class T>
std::vector<T> totals_of(const std::string& function, const Tensor& x, const Extents& kept) {
  std::vector<T> totals(count_of(kept, kMostWidened), neutral_element<T>(function, x.type()));
  const Combiner<T>& combiner = combiner_named<T>(function);
  const Bytes bytes = x.bytes();
  std::array<T, kBlock> buffer;
  const Walk walk{x.extents(), {row_major(x.extents()), broadcast_layout(kept, x.extents())}};
  for_each_run(walk, [&](std::span<const Run> runs, int64_t length) {
    load(x.type(), bytes.data(), runs[0].start, std::span(buffer).first(length));
    // A run that goes to one total is folded in halves.
    while (runs[1].step == 0 && length > 1) {
      const int64_t half = length / 2;
      length -= half;
      combiner.apply(std::span(buffer).first(half), buffer.data() + length);
    }
    combiner.apply(std::span(totals).subspan(runs[1].start, length), buffer.data());
  });
  return totals;
}

/// The reduced axes stay, with size 1.
Tensor reduce(const std::string& function, const Tensor& x, const Integers& axes) {
  Extents kept = x.extents();
  for (const size_t axis : distinct_axes_of(x, axes)) kept[axis] = 1;
  const bool picks = function == "Max" || function == "Min";
  if (is_integer(x.type()) && !picks) {
    require(std::ranges::all_of(totals_of<double>(function, x, kept), fits_in(x.type())),
            "runtimes disagree on an overflow");
  }
  return with_wide_type(x.type(), [&]<class T>(T) {
    std::vector<T> totals = totals_of<T>(function, x, kept);
    require(!picks || std::ranges::none_of(totals, [](T total) { return std::isnan(total); }),
            "a NaN has no place in the order");
    return narrowed(x.type(), kept, std::move(totals));
  });
}

/// Running totals. An exclusive one leaves out the element at its own position.
Tensor accumulate(const std::string& function, const Tensor& x, int64_t axis, bool exclusive, bool backward) {
  count_of(x.extents(), kMostWidened);
  const AroundAxis view(x.extents(), axis_of(x, axis));
  return with_wide_type(x.type(), [&]<class T>(T) {
    const T neutral = neutral_element<T>(function, x.type());
    return Tensor::deferred(x.type(), x.extents(), [=, combiner = combiner_named<T>(function)](auto target) {
      std::vector<T> values = widened<T>(x);
      for (int64_t before = 0; before < view.outer; ++before) {
        std::vector<T> totals(view.inner, neutral);
        for (int64_t i = 0; i < view.size; ++i) {
          T* row = values.data() + view.offset(before, backward ? view.size - 1 - i : i, 0);
          if (exclusive) std::swap_ranges(totals.begin(), totals.end(), row);
          combiner.apply(totals, row);
          if (!exclusive) std::ranges::copy(totals, row);
        }
      }
      store(x.type(), target.data(), 0, std::span(values));
    });
  });
}

}  // namespace

void add_reduction_kernels(NativeRegistry& registry) {
  registry.add("reduce", reduce);
  registry.add("accumulate", accumulate);
}

}  // namespace regraft::engine::kernels
