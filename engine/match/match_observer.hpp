#pragma once

#include "engine/match/variant.hpp"

namespace regraft::engine {

/// How far a match has come.
struct PartialMatch {
  const Variant& variant;
  const Datum& subject;
  size_t node_count = 0;  ///< Of all that has matched so far.
};

/// Hears why matches fail, except within facts. This one does nothing.
class MatchObserver {
 public:
  virtual ~MatchObserver() = default;

  /// A check of an inner variant fails.
  virtual void missed_structure(const PartialMatch& /*match*/) {}
  /// A line fails, or is not true. `position` counts from 1.
  virtual void missed_line(const PartialMatch& /*match*/, const Line& /*line*/, size_t /*position*/, Frame& /*frame*/) {
  }
  /// A node cannot be absorbed. The matched nodes are sorted.
  virtual void missed_absorption(NodeId /*node*/, std::span<const NodeId> /*matched*/) {}
  /// What was missed so far did not keep an `each` from going on.
  virtual void recovered() {}
};

}  // namespace regraft::engine
