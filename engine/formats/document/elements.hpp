#pragma once

#include <optional>

#include "engine/formats/document/item.hpp"
#include "engine/tensor/tensor.hpp"

namespace regraft::engine::document {

/// A tensor's elements as a flat list, or at rank 0 the one element.
/// Nothing where numbers would not give back its exact bytes.
std::optional<Item> dump_elements(const Tensor& tensor);

}  // namespace regraft::engine::document
