#pragma once

#include <string>
#include <string_view>

#include "engine/formats/onnx/nesting.hpp"
#include "engine/formats/onnx/source.hpp"
#include "engine/tensor/tensor.hpp"

namespace regraft::engine::onnx {

struct StoredTensor {
  Tensor data;        ///< Null for a segment, or for an element type that we lack.
  std::string extra;  ///< A TensorExtra.
};

/// An initializer's name belongs to its value. In an attribute, the name is a leftover.
enum class TensorPlace : uint8_t { initializer, attribute };

/// Reads a TensorProto that lies in `source.bytes()`. All but the smallest stay in their file where they can.
StoredTensor read_tensor(Source& source, std::string_view message, TensorPlace place);

/// A copy of a message that is carried through as bytes, with the data of any external tensor within it loaded.
std::string self_contained(Source& source, Proto proto, std::string_view message);

}  // namespace regraft::engine::onnx
