#include "engine/formats/document/labels.hpp"

#include <fmt/format.h>

#include "engine/formats/document/spelling.hpp"

namespace regraft::engine::document {

void Labels::enter(const Graph& graph, RegionId region, std::span<const NodeId> nodes) {
  scopes_.emplace_back();
  for (const ValueId input : graph[region].inputs) claim(graph, input);
  for (const ValueId output : graph.outputs(region)) {
    if (output && graph[output].region == region) claim(graph, output);
  }
  for (const ValueId stored : graph[region].stored) claim(graph, stored);
  for (const NodeId node : nodes) {
    for (const ValueId result : graph[node].results) claim(graph, result);
  }
}

void Labels::leave() {
  for (const std::string_view name : scopes_.back()) in_sight_.erase(name);
  scopes_.pop_back();
}

const std::string& Labels::operator[](ValueId value) {
  std::string& label = labels_.grow_to(value);
  if (label.empty()) label = fmt::format("_{}", ++anonymous_count_);
  return label;
}

void Labels::claim(const Graph& graph, ValueId value) {
  const std::string_view name = graph.name_of(value);
  if (!graph[value].alive || name.empty() || is_anonymous(name) || !in_sight_.insert(name).second) return;
  scopes_.back().push_back(name);
  labels_.grow_to(value) = name;
}

}  // namespace regraft::engine::document
