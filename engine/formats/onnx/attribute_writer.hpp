#pragma once

#include <functional>

#include "engine/formats/onnx/tensor_writer.hpp"
#include "engine/graph/graph.hpp"

namespace regraft::engine::onnx {

/// Writes a region as a GraphProto in the given field.
using BodyWriter = std::function<void(Message&, FieldNumber, RegionId)>;

/// Adds an AttributeProto to a NodeProto. Throws Malformed for a value that ONNX cannot hold.
void write_attribute(Message& node, const Attribute& attribute, TensorWriter& tensors, const BodyWriter& write_body);

}  // namespace regraft::engine::onnx
