#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/tensor/dim.hpp"
#include "engine/tensor/tensor.hpp"

namespace regraft::engine {

using Shape = std::vector<Dim>;

struct TensorType {
  ElementType element = ElementType::unknown;
  std::optional<Shape> shape;  ///< Nothing where the rank is unknown.

  bool operator==(const TensorType&) const = default;
};

TensorType type_of(const Tensor& tensor);
/// Nothing unless every size is a number.
std::optional<Extents> static_extents(const TensorType& type);
/// Whether no value can have both types.
bool provably_differ(const TensorType& a, const TensorType& b);
/// As rules spell it: `f32[batch, 3, ?]`.
std::string to_text(const TensorType& type);

}  // namespace regraft::engine
