#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "engine/formats/onnx/wire.hpp"

// Which messages lie inside which, for looking into the parts of a model that are carried through as bytes.
namespace regraft::engine::onnx {

/// The messages that can hold a tensor at some depth.
enum class Proto : uint8_t { model, training, function, graph, node, attribute, sparse_tensor, tensor };

/// Nothing unless the field is a message that can hold a tensor.
std::optional<Proto> nested_proto(Proto parent, FieldNumber number);

/// Throws Malformed if messages lie too deep for recursion to be safe. A body is three messages below its parent.
void check_depth(size_t depth);

/// Calls `visit` for a message and for every Proto within it, in the order of the file.
void for_each_proto(Proto proto, std::string_view message, const std::function<void(Proto, std::string_view)>& visit,
                    size_t depth = 0);

}  // namespace regraft::engine::onnx
