#pragma once

#include <set>

#include "engine/rewrite/editor.hpp"

namespace regraft::engine {

/// Replaces nodes whose results are known by constants. A fold that would grow the graph waits: later ones may make
/// it needless, or free what it reads.
class Folder {
 public:
  explicit Folder(Editor& editor) : editor_(editor), graph_(editor.graph) {}

  /// Returns whether the node is gone.
  bool fold(NodeId node);
  /// Makes the folds that waited, as far as the budget allows. Returns whether it made any.
  bool settle();
  [[nodiscard]] size_t count() const { return count_; }

 private:
  [[nodiscard]] bool is_known(NodeId node) const;
  [[nodiscard]] bool only_extends_waiting(NodeId node) const;
  /// Constants for those results of the nodes, which are sorted, that anything else reads.
  Replacement constants_for(std::span<const NodeId> nodes);
  /// The waiting nodes, in groups that read each other or one large constant.
  [[nodiscard]] std::vector<std::vector<NodeId>> groups() const;

  Editor& editor_;
  const Graph& graph_;
  std::set<NodeId> waiting_;
  size_t count_ = 0;
};

}  // namespace regraft::engine
