#include <fmt/format.h>

#include <algorithm>

#include "engine/api/model_state.hpp"
#include "grammar/diagnostics.hpp"

namespace regraft {
namespace {

using engine::ValueId;
using engine::ValueKind;

/// Takes values that have lost a reader.
void remove_unread(engine::Graph& graph, std::vector<ValueId> released) {
  const auto is_needed = [&](ValueId value) { return graph.is_needed(value); };
  while (!released.empty()) {
    const ValueId id = released.back();
    released.pop_back();
    const engine::Value& value = graph[id];
    if (!value.alive || is_needed(id)) continue;
    if (value.kind == ValueKind::constant) graph.remove_constant(id);
    if (value.producer && std::ranges::none_of(graph[value.producer].results, is_needed)) {
      graph.remove_node(value.producer, released);
    }
  }
}

}  // namespace

void Model::keep_outputs(const std::vector<std::string>& names) {
  engine::Graph& graph = state_->graph;
  const auto fail = [&](const std::string& cause) { throw Error(fmt::format("{}: {}", state_->path.string(), cause)); };
  // Its Result layers are told apart only by their positions.
  if (graph.dialect == "openvino") fail("the outputs of an OpenVINO model cannot be chosen");
  if (names.empty()) fail("at least one output must be kept");

  std::map<std::string_view, ValueId> by_name;
  for (const ValueId id : graph.value_ids()) {
    const engine::Value& value = graph[id];
    if (value.alive && value.region == graph.main() && value.name) by_name.emplace(graph[value.name], id);
  }
  std::vector<ValueId> kept;
  for (const std::string& name : names) {
    const auto found = by_name.find(name);
    if (found == by_name.end()) {
      std::vector<std::string_view> known;
      known.reserve(by_name.size());
      for (const auto& entry : by_name) known.push_back(entry.first);
      fail(fmt::format("it has no value {:?} to keep{}", name, syntax::did_you_mean(name, known)));
    }
    if (std::ranges::count(kept, found->second) == 0) kept.push_back(found->second);
  }
  std::vector<ValueId> released = graph.outputs(graph.main());
  graph.set_outputs(graph.main(), kept);
  remove_unread(graph, std::move(released));
  graph.edited = true;
  state_->taken_names.reset();
}

void Model::freeze_initializers() {
  engine::Graph& graph = state_->graph;
  std::erase_if(graph[graph.main()].inputs, [&](ValueId input) {
    engine::Value& value = graph[input];
    // One that is pinned may be changed by training.
    if (!value.data || value.pinned || value.kind != ValueKind::input) return false;
    value.kind = ValueKind::constant;
    value.stated = graph.store(type_of(graph[value.data]));
    graph.edited = true;
    return true;
  });
}

}  // namespace regraft
