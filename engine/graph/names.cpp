#include "engine/graph/names.hpp"

#include <fmt/format.h>

#include <boost/unordered/unordered_flat_map.hpp>

namespace regraft::engine {
namespace {

/// Hands out names: first those that are asked for and free, and then new ones to the rest.
class Namespace {
 public:
  void reserve(std::string_view name) { last_suffix_.try_emplace(name, 0); }

  void claim(std::string_view& name, std::string_view stem) {
    if (name.empty() || !last_suffix_.try_emplace(name, 0).second)
      waiting_.emplace_back(&name, name.empty() ? stem : name);
  }

  void rename_the_rest(Graph& graph) {
    for (const auto& [name, stem] : waiting_) {
      std::string candidate(stem);
      while (last_suffix_.contains(candidate)) candidate = fmt::format("{}_{}", stem, ++last_suffix_[stem]);
      *name = graph.intern(candidate);
      reserve(*name);
    }
  }

 private:
  boost::unordered_flat_map<std::string_view, size_t, std::hash<std::string_view>> last_suffix_;
  std::vector<std::pair<std::string_view*, std::string_view>> waiting_;
};

}  // namespace

void make_names_unique(Graph& graph) {
  std::map<RegionId, Namespace> value_names;
  std::map<RegionId, Namespace> node_names;
  const auto is_fixed = [&](const Value& value) {
    const bool is_interface = value.kind == ValueKind::input || value.sink_use_count > 0;
    return !value.name.empty() && (value.pinned || (is_interface && !graph[value.region].parent));
  };
  const auto needs_name = [](const Value& value) { return value.alive && value.kind != ValueKind::omitted; };

  for (const ValueId id : graph.value_ids()) {
    const Value& value = graph[id];
    if (needs_name(value) && is_fixed(value)) value_names[graph.root_of(value.region)].reserve(value.name);
  }
  for (const ValueId id : graph.value_ids()) {
    Value& value = graph[id];
    if (!needs_name(value) || is_fixed(value)) continue;
    const std::string_view stem = value.producer ? graph[graph[value.producer].op].name : "constant";
    value_names[graph.root_of(value.region)].claim(value.name, stem);
  }
  for (const NodeId id : graph.node_ids()) {
    Node& node = graph[id];
    if (node.alive && !node.name.empty()) node_names[graph.root_of(node.region)].claim(node.name, {});
  }
  for (auto& [root, names] : value_names) names.rename_the_rest(graph);
  for (auto& [root, names] : node_names) names.rename_the_rest(graph);
}

}  // namespace regraft::engine
