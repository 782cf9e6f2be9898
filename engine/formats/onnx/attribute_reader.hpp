#pragma once

#include <functional>
#include <string_view>

#include "engine/formats/onnx/source.hpp"
#include "engine/graph/graph.hpp"

namespace regraft::engine::onnx {

/// Turns a GraphProto into a region.
using BodyReader = std::function<RegionId(std::string_view)>;

/// Reads an AttributeProto that lies in `source.bytes()`.
Attribute read_attribute(Source& source, std::string_view message, const BodyReader& read_body);

}  // namespace regraft::engine::onnx
