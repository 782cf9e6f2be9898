#pragma once

#include <algorithm>
#include <queue>

#include "engine/graph/order.hpp"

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
    if (mark(node, reach, is_stale))
      added_.emplace(graph_[node].order < order_ ? sweep_ + 1 : sweep_, turn_of(graph_, node));
  }
  void add_readers(ValueId value, uint32_t reach, bool is_stale = false) {
    graph_.for_each_user(value, [&](NodeId user) { add(user, reach, is_stale); });
  }
  /// Only between sweeps.
  void add_all(bool is_stale = false);

  /// False once no live node is left.
  bool take(Visit& next);

 private:
  using Turn = std::pair<uint32_t, uint64_t>;  // The sweep, and the turn within it.
  struct Mark {
    uint32_t reach : 30 = 0;
    bool is_stale : 1 = false;
    bool is_waiting : 1 = false;
  };

  /// Returns whether the node was not waiting yet.
  bool mark(NodeId node, uint32_t reach, bool is_stale) {
    if (node.index() >= marks_.size()) marks_.resize(graph_.node_ids().size());
    Mark& mark = marks_[node.index()];
    const Mark old = mark;
    mark = {std::max<uint32_t>(reach, old.reach), old.is_stale || is_stale, true};
    return !old.is_waiting;
  }

  const Graph& graph_;
  std::vector<Mark> marks_;  ///< By node.
  // Most visits come from `add_all`. They are in order already, and so stay out of the heap.
  std::vector<uint64_t> swept_;
  size_t next_swept_ = 0;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> added_;
  uint32_t sweep_ = 0;
  uint32_t order_ = 0;
};

}  // namespace regraft::engine
