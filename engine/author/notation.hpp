#pragma once

#include <regraft/inspect.hpp>

#include "engine/language/knowledge.hpp"

// How messages, traces and drawings spell the parts of a graph. Each is one line, whatever a name holds.
namespace regraft::engine {

/// As it is, or in quotes if it could be taken for anything else.
std::string name_text(std::string_view name);
/// Cut to so many characters.
std::string shortened(std::string text, size_t width);
/// In quotes. Bytes that are not UTF-8 become U+FFFD.
std::string json_text(std::string_view text);

struct Notation {
  std::function<std::string(ValueId)> value;
  std::function<std::string(RegionId)> body = [](RegionId) { return "graph"; };
  size_t most_items = 12;  ///< Of a list or a tensor.

  /// In the syntax of rules.
  [[nodiscard]] std::string text(const Datum& datum) const;
  /// The number or list that stands for it.
  [[nodiscard]] std::string elements(const Tensor& tensor) const;
  /// Without its type, if that leaves a short list or a number.
  [[nodiscard]] std::string brief(const Tensor& tensor) const;
  [[nodiscard]] StepNode node(const Graph& graph, NodeId id) const;
};

/// `Conv(x, w) {group: 2}`.
std::string call_text(const StepNode& node);
/// `y`, or `(a, b)`.
std::string tuple_text(const std::vector<std::string>& items);

/// A small constant's contents, or else the value's name, or a number if it has none.
std::string label_of(const Graph& graph, ValueId value);
/// With the types of tensors, and the contents of small constants.
std::string detailed_text(const Knowledge& known, const Datum& datum);
NodeName name_of(const Graph& graph, NodeId node);
/// By its own name or a result's. Throws an Error if there is none.
NodeId node_named(const Graph& graph, std::string_view name);

}  // namespace regraft::engine
