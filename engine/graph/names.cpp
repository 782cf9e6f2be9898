#include "engine/graph/names.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace regraft::engine {
namespace {

/// Hands out names: first those that are asked for and free, and then new ones to the rest.
template <class IdType>
class Namespace {
 public:
  explicit Namespace(Graph& graph) : graph_(graph), taken_(graph) {}

  /// These keep their names, even if they share them.
  void reserve(std::span<const IdType> ids) {
    for (const IdType id : ids) taken_.add(id);
  }

  void claim(std::span<const IdType> ids) {
    taken_.reserve(ids.size());
    for (const IdType id : ids) {
      if (!graph_[id].name || !taken_.add(id)) waiting_.push_back(id);
    }
  }

  void rename_the_rest(const auto& stem_of) {
    for (const IdType id : waiting_) {
      const std::string_view stem = stem_of(id);

      std::string candidate(stem);
      while (taken_.find(candidate)) candidate = fmt::format("{}_{}", stem, ++last_suffixes_[stem]);
      graph_[id].name = graph_.store(candidate);
      taken_.add(id);
    }
  }

 private:
  Graph& graph_;
  NameIndex<IdType> taken_;
  std::vector<IdType> waiting_;
  std::map<std::string_view, size_t> last_suffixes_;
};

/// What has or needs a name within the main graph, or one function.
struct Named {
  std::vector<ValueId> fixed_values;
  std::vector<ValueId> values;
  std::vector<NodeId> nodes;
};

bool has_fixed_name(const Graph& graph, const Value& value) {
  const bool is_interface = value.kind == ValueKind::input || value.sink_use_count > 0;
  return value.name && (value.pinned || (is_interface && !graph[value.region].parent));
}

}  // namespace

void make_names_unique(Graph& graph) {
  std::map<RegionId, Named> by_root;
  Named& of_main = by_root[graph.main()];
  const auto named_in = [&](RegionId region) -> Named& {
    return region == graph.main() ? of_main : by_root[graph.root_of(region)];
  };
  const auto needs_name = [&](ValueId id) { return graph[id].alive && graph[id].kind != ValueKind::omitted; };
  const bool are_values_named =
      graph.has_checked_names && graph.region_ids().size() == 1 &&
      std::ranges::all_of(graph.value_ids(), [&](ValueId id) { return graph[id].name || !needs_name(id); });
  for (const ValueId id : are_values_named ? IdRange<ValueId>() : graph.value_ids()) {
    const Value& value = graph[id];
    if (!needs_name(id)) continue;
    Named& named = named_in(value.region);
    (has_fixed_name(graph, value) ? named.fixed_values : named.values).push_back(id);
  }
  for (const NodeId id : graph.node_ids()) {
    if (graph[id].alive && graph[id].name) named_in(graph[id].region).nodes.push_back(id);
  }
  for (const auto& [root, named] : by_root) {
    Namespace<ValueId> values(graph);
    values.reserve(named.fixed_values);
    values.claim(named.values);
    values.rename_the_rest([&](ValueId id) -> std::string_view {
      const Value& value = graph[id];
      if (value.name) return graph[value.name];
      return value.producer ? graph[graph[value.producer].op].name : "constant";
    });
    Namespace<NodeId> nodes(graph);
    nodes.claim(named.nodes);
    nodes.rename_the_rest([&](NodeId id) { return graph.name_of(id); });
  }
}

}  // namespace regraft::engine
