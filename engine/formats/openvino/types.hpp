#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/tensor/tensor_type.hpp"

namespace regraft::engine::openvino {

struct TypeNames {
  ElementType type;
  const char* element_type;  ///< As `data` spells it.
  const char* precision;     ///< As a port spells it.
};

/// Takes either spelling. Unknown for strings and for the types under 8 bits, which are carried as bytes.
ElementType type_named(std::string_view name);
/// Those of OpenVINO's dynamic type for one that `type_named` never gives.
const TypeNames& names_of(ElementType type);

/// The type that an `element_type` and a `shape` state. Nothing if the shape is malformed.
std::optional<TensorType> parse_type(std::string_view element_type, std::string_view shape);
/// A `shape`. What is not known of it stays as `original` had it, which may be a range of sizes.
std::string shape_text(const std::optional<Shape>& shape, std::string_view original = "...");

}  // namespace regraft::engine::openvino
