#pragma once

#include <cstdint>

#include "engine/formats/onnx/wire.hpp"
#include "engine/tensor/element_type.hpp"

namespace regraft::engine::onnx {

/// One TensorProto.DataType.
struct DataType {
  int64_t code;
  ElementType element;
  FieldNumber typed_field;  ///< Where the elements are unless they are raw.
  /// In a field of varints, what one of them stands for: the bits of a float, or a byte of packed elements.
  ElementType unit;

  [[nodiscard]] WireType typed_wire_type() const;
};

/// Null for a type that we lack.
const DataType* find_data_type(int64_t code);
/// Throws Malformed for a type that ONNX lacks.
const DataType& data_type_of(ElementType element);

}  // namespace regraft::engine::onnx
