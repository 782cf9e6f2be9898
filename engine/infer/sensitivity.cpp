#include "engine/infer/sensitivity.hpp"

#include <algorithm>

namespace regraft::engine {
namespace {

/// As the sizes of an image or the corners of a box.
bool is_short_vector(const TensorType& type) {
  constexpr size_t kMostElements = 8;
  const std::optional<Extents> extents = type.shape && type.shape->size() <= 2 ? static_extents(type) : std::nullopt;
  return extents && element_count(*extents).value_or(kMostElements + 1) <= kMostElements;
}

std::string_view called_name(const Graph& graph, NodeId node) {
  const std::string_view name = graph[graph[node].op].name;
  return name.substr(0, name.find(':'));
}

}  // namespace

Sensitivity::Sensitivity(const Inference& inference) {
  const Graph& graph = inference.known().graph();
  const auto matters = [&](OperatorId op) {
    return graph.count_of(op) > 0 && reach_of(inference.declaration_of(graph[op])) != Reach::none;
  };
  if (std::ranges::none_of(graph.operator_ids(), matters)) return;
  for (const RegionId function : std::span(graph.roots()).subspan(1))
    functions_[graph[function].name].regions.push_back(function);
  for (const NodeId node : functions_.empty() ? IdRange<NodeId>() : graph.node_ids()) {
    if (graph[node].is_sink()) continue;
    const auto called = functions_.find(called_name(graph, node));
    if (called != functions_.end()) called->second.calls.push_back(node);
  }
  for (const NodeId node : graph.node_ids()) {
    const Reach reach = reach_of(inference.declaration(node));
    if (reach == Reach::none || !graph[node].alive || graph[node].is_sink()) continue;
    for (const UseId use : graph[node].operands) add(inference.known(), graph[use].value, reach);
  }
}

Sensitivity::Reach Sensitivity::reach_of(const Declaration* reader) {
  if (reader != nullptr && reader->behaviour.magnifies_rounding) return Reach::all;
  return reader == nullptr || reader->behaviour.truncates ? Reach::short_vectors : Reach::none;
}

void Sensitivity::add(const Knowledge& known, ValueId value, Reach reach) {
  const Graph& graph = known.graph();
  marks_.resize(graph.value_ids().size());
  std::vector<ValueId> pending{value};
  while (!pending.empty()) {
    const ValueId next = pending.back();
    pending.pop_back();
    if (!next || reach_of(next) >= reach || (reach == Reach::short_vectors && !is_short_vector(known[next].type)))
      continue;
    marks_[next.index()] = reach;
    // Sizes do not depend on how anything was rounded.
    if (!known[next].constant && !known[next].elements.is<List>()) list_sources(graph, next, pending);
  }
}

void Sensitivity::list_sources(const Graph& graph, ValueId value, std::vector<ValueId>& sources) const {
  const auto list = [&](const std::vector<ValueId>& values) { std::ranges::copy(values, std::back_inserter(sources)); };
  const Region& region = graph[graph[value].region];
  if (const NodeId producer = graph[value].producer) {
    list(graph.operands(producer));
    for (const RegionId body : graph.bodies(producer)) list(graph.outputs(body));
    const auto called = functions_.find(called_name(graph, producer));
    if (called == functions_.end()) return;
    for (const RegionId function : called->second.regions) list(graph.outputs(function));
  } else if (region.owner) {
    list(graph.operands(region.owner));
    list(graph.outputs(graph[value].region));  // A loop carries them round.
  } else if (const auto own = functions_.find(region.name); own != functions_.end()) {
    const size_t position = std::ranges::find(region.inputs, value) - region.inputs.begin();
    for (const NodeId call : own->second.calls) {
      if (graph[call].alive && position < graph[call].operands.size()) sources.push_back(graph.operand(call, position));
    }
  }
}

}  // namespace regraft::engine
