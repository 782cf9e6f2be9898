// Kernels that make a tensor from a few numbers.

#include "engine/native/kernels/copy.hpp"
#include "engine/native/kernels/elements.hpp"
#include "engine/native/kernels/families.hpp"

namespace regraft::engine::kernels {
namespace {

Tensor strings(const Extents& extents, const std::vector<std::string>& items) {
  require(element_count(extents) == items.size(), "the element counts differ");
  return Tensor::of_strings(extents, items);
}

/// `start`, `start + step` and so on. If it `accumulates`, floats are rounded after each step, to 32 bits or more.
Tensor progression(const Tensor& start, const Tensor& step, int64_t length, bool accumulates) {
  require(start.count() == 1 && step.count() == 1 && start.type() == step.type(), "the operands are not two numbers");
  count_of(std::array{length});
  return with_wide_type(start.type(), [&]<class T>(T) {
    using Wrapping = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
    const auto fill = [type = start.type(), length, accumulates, first = static_cast<Wrapping>(widened<T>(start)[0]),
                       change = static_cast<Wrapping>(widened<T>(step)[0])](std::span<std::byte> target) {
      Wrapping sum = first;
      for (int64_t i = 0; i < length; ++i) {
        Wrapping value = accumulates ? sum : first + static_cast<Wrapping>(i) * change;
        store(type, target.data(), i, std::span(&value, 1));
        sum += change;
        if constexpr (!std::is_integral_v<T>) sum = type == ElementType::f64 ? sum : static_cast<float>(sum);
      }
    };
    return Tensor::deferred(start.type(), {length}, fill);
  });
}

/// `values` holds the cold element and the hot one. An index that is out of range makes nothing hot.
Tensor one_hot(const Tensor& indices, int64_t depth, const Tensor& values, int64_t axis, bool counts_from_end) {
  require(values.count() == 2 && depth > 0, "the depth or the values are not valid");
  Extents extents = indices.extents();
  const int64_t along = position_in(axis, std::ssize(extents) + 1);
  extents.insert(extents.begin() + along, depth);
  const int64_t count = count_of(extents, kMostWidened);
  Integers hot;
  const AroundAxis view(extents, along);
  const Integers classes = indices_in(indices);
  for (int64_t i = 0; i < std::ssize(classes); ++i) {
    require(classes[i] >= 0 || counts_from_end, "an index is negative");
    if (classes[i] < -depth || classes[i] >= depth) continue;
    hot.push_back(view.offset(i / view.inner, position_in(classes[i], depth), i % view.inner));
  }
  // The positions take more memory than the result, so they are not kept.
  const auto build = [=] {
    Integers positions(count, 0);
    for (const int64_t place : hot) positions[place] = 1;
    return picked(values, std::move(positions), extents);
  };
  if (values.type() == ElementType::string) return build();
  return Tensor::deferred(values.type(), extents, [=](std::span<std::byte> target) { build().copy_to(target); });
}

}  // namespace

void add_creation_kernels(NativeRegistry& registry) {
  registry.add("strings", strings);
  registry.add("progression", progression);
  registry.add("one_hot", one_hot);
}

}  // namespace regraft::engine::kernels
