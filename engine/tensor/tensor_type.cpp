#include "engine/tensor/tensor_type.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace regraft::engine {

TensorType type_of(const Tensor& tensor) {
  return {tensor.type(), Shape(tensor.extents().begin(), tensor.extents().end())};
}

std::optional<Extents> static_extents(const TensorType& type) {
  if (!type.shape || !std::ranges::all_of(*type.shape, &Dim::is_static)) return std::nullopt;
  Extents extents(type.shape->size());
  std::ranges::transform(*type.shape, extents.begin(), &Dim::value);
  return extents;
}

bool provably_differ(const TensorType& a, const TensorType& b) {
  if (a.element != b.element && a.element != ElementType::unknown && b.element != ElementType::unknown) return true;
  const auto may_be_equal = [](const Dim& x, const Dim& y) { return equal(x, y).value_or(true); };
  return a.shape && b.shape && !std::ranges::equal(*a.shape, *b.shape, may_be_equal);
}

std::string to_text(const TensorType& type) {
  if (!type.shape) return std::string(traits(type.element).name);
  std::vector<std::string> sizes;
  std::ranges::transform(*type.shape, std::back_inserter(sizes), &Dim::text);
  return fmt::format("{}[{}]", traits(type.element).name, fmt::join(sizes, ", "));
}

}  // namespace regraft::engine
