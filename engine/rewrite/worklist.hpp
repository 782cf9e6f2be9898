#pragma once

#include <algorithm>
#include <optional>
#include <queue>
#include <tuple>

#include "engine/graph/graph.hpp"

namespace regraft::engine {

/// The nodes that need a visit, in topological order. One that lies behind the last visit waits for the next sweep,
/// so that many changes near it cost it one visit.
class Worklist {
 public:
  struct Visit {
    NodeId node;
    uint32_t reach = 0;     ///< How many nodes further down a rule might see what changed.
    bool is_stale = false;  ///< The facts about its operands have changed.
  };

  explicit Worklist(const Graph& graph) : graph_(graph) {}

  void add(NodeId node, uint32_t reach, bool is_stale = false) {
    Visit& visit = visits_.grow_to(node);
    const uint32_t order = graph_[node].order;
    if (!visit.node) queue_.emplace(order < order_ ? sweep_ + 1 : sweep_, order, node);
    visit = {node, std::max(visit.reach, reach), visit.is_stale || is_stale};
  }

  void add_readers(ValueId value, uint32_t reach, bool is_stale = false) {
    graph_.for_each_user(value, [&](NodeId user) { add(user, reach, is_stale); });
  }

  /// Nothing once no live node is left.
  std::optional<Visit> next() {
    while (!queue_.empty()) {
      NodeId node;
      std::tie(sweep_, order_, node) = queue_.top();
      queue_.pop();
      const Visit visit = std::exchange(visits_[node], {});
      if (graph_[node].alive) return visit;
    }
    order_ = 0;
    return std::nullopt;
  }

 private:
  using Turn = std::tuple<uint32_t, uint32_t, NodeId>;  // Sweep, order and age.

  const Graph& graph_;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> queue_;
  IdTable<NodeId, Visit> visits_;
  uint32_t sweep_ = 0;
  uint32_t order_ = 0;
};

}  // namespace regraft::engine
