#pragma once

#include <optional>

#include "engine/formats/document/item.hpp"
#include "engine/tensor/tensor.hpp"

namespace regraft::engine::document {

/// A tensor's elements as a flat list, or at rank 0 the one element.
/// Nothing where numbers would not give back its exact bytes.
std::optional<Item> dump_elements(const Tensor& tensor);

/// From a flat list, or from lists that nest as the extents do. Throws a Mistake.
Tensor load_elements(ElementType type, const Extents& extents, const Item& elements);

}  // namespace regraft::engine::document
