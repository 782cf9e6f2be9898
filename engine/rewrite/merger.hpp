#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "engine/rewrite/editor.hpp"

namespace regraft::engine {

/// Makes one of equal things in one region: constants, pure nodes, and small tensors with the same symbolic elements.
/// Its tables are hints that may be out of date, so every hit is compared in full.
class Merger {
 public:
  explicit Merger(Editor& editor) : editor_(editor), graph_(editor.graph), known_(editor.inference.known()) {}

  /// Merges the node's constants, and then the node or its results. Returns whether that changed the latter.
  bool merge(NodeId node);
  [[nodiscard]] size_t count() const { return count_; }

 private:
  struct Readers {
    NodeId first;
    bool are_several = false;
  };

  void merge_constant(ValueId constant);
  [[nodiscard]] bool are_equal(ValueId a, ValueId b) const;
  /// Notes the node as a reader, and returns whether no other node that was visited has the same newest operand. Then
  /// it has no equal, and needs no entry in `nodes_`, which would miss the cache.
  bool enter_as_only_reader(NodeId node);
  // These two return whether their argument went, and not its equal.
  bool merge_node(NodeId node);
  bool merge_symbolic(ValueId value);
  [[nodiscard]] Few<ValueId> canonical_operands(NodeId node) const;
  [[nodiscard]] size_t hash_of(NodeId node) const;
  [[nodiscard]] bool are_same(NodeId a, NodeId b) const;
  [[nodiscard]] bool is_earlier(NodeId a, NodeId b) const;
  bool replace(Replacement replacement);

  Editor& editor_;
  const Graph& graph_;
  const Knowledge& known_;
  boost::unordered_flat_map<size_t, Few<ValueId, 1>> constants_;
  boost::unordered_flat_set<size_t> crowded_;  ///< Samples whose constants are listed by their whole contents.
  IdTable<ValueId, Readers> readers_;
  boost::unordered_flat_map<size_t, NodeId> nodes_;
  boost::unordered_flat_map<size_t, ValueId> symbolic_;
  IdTable<ValueId, RegionId> listed_in_;  ///< Inlining moves a constant among others.
  size_t count_ = 0;
};

}  // namespace regraft::engine
