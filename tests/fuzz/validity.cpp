#include "tests/fuzz/validity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "engine/graph/order.hpp"

namespace regraft::engine {
namespace {

class Validity {
 public:
  explicit Validity(const Graph& graph) : graph_(graph), users_(graph.value_ids().size()) {}

  void check() {
    for (const RegionId root : graph_.roots()) check_region(root);
    for (const NodeId node : graph_.node_ids()) {
      expect(graph_[node].is_sink() || graph_[node].alive == nodes_.contains(node), node, "lies in no live region");
    }
    for (const ValueId value : graph_.value_ids()) check_uses(value);
  }

 private:
  void expect(bool holds, NodeId node, std::string_view otherwise) const {
    if (holds) return;
    throw BrokenPromise(fmt::format("{} {}", graph_[node].is_sink() ? "a sink" : describe(graph_, node), otherwise));
  }

  void expect(bool holds, ValueId value, std::string_view otherwise) const {
    if (!holds) throw BrokenPromise(fmt::format("the value {:?} {}", graph_.name_of(value), otherwise));
  }

  void check_region(RegionId region) {
    for (const ValueId input : graph_[region].inputs) {
      expect(graph_[input].alive && graph_[input].region == region, input, "is an input, but not of its region");
    }
    for (const ValueId stored : graph_[region].stored) {
      const Value& value = graph_[stored];
      if (!value.alive) continue;
      expect(value.region == region, stored, "is stored in another region than its own");
      expect(value.kind != ValueKind::constant || value.data, stored, "is a constant without contents");
    }
    for (const NodeId node : graph_[region].nodes) {
      if (graph_[node].alive) check_node(node, region);
    }
    check_node(graph_[region].sink, region);
    try {
      schedule(graph_, region);
    } catch (const CycleError& cycle) {
      throw BrokenPromise(cycle.what());
    }
  }

  void check_node(NodeId id, RegionId region) {
    const Node& node = graph_[id];
    const NodeId owner = graph_[region].owner;
    expect(node.region == region && nodes_.insert(id).second, id, "is listed twice, or in another region");
    expect(!owner || node.order <= graph_[owner].order, id, "comes after the owner of its body");
    for (const ValueId operand : graph_.operands(id)) {
      if (!operand) continue;
      const Value& value = graph_[operand];
      expect(value.alive && value.kind != ValueKind::omitted, id, "reads a value that is gone");
      expect(graph_.encloses(value.region, region), id, "reads a value that it cannot see");
      expect(order_of(graph_, operand) <= node.order, id, "comes before what it reads");
      users_[operand.index()].push_back(id);
    }
    for (const ValueId result : node.results) {
      const Value& value = graph_[result];
      expect(value.alive && value.producer == id && value.region == region, id, "has a result that is not its own");
    }
    for (const RegionId body : graph_.bodies(id)) {
      expect(graph_[body].owner == id && graph_[body].parent == region, id, "has a body that is not its own");
      check_region(body);
    }
  }

  void check_uses(ValueId id) {
    const Value& value = graph_[id];
    std::vector<NodeId> listed;
    graph_.for_each_user(id, [&](NodeId user) { listed.push_back(user); });
    std::vector<NodeId>& found = users_[id.index()];
    std::ranges::sort(listed);
    std::ranges::sort(found);
    expect(listed == found, id, "lists other users than those that read it");
    const auto sinks = std::ranges::count_if(found, [&](NodeId user) { return graph_[user].is_sink(); });
    expect(value.use_count == found.size() && value.sink_use_count == sinks, id, "miscounts its uses");
    expect(!value.alive || !value.producer || graph_[value.producer].alive, id, "outlives its node");
  }

  const Graph& graph_;
  std::set<NodeId> nodes_;
  std::vector<std::vector<NodeId>> users_;  ///< By value.
};

}  // namespace

void check_validity(const Graph& graph) { Validity(graph).check(); }

}  // namespace regraft::engine
