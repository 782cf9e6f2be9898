#pragma once

#include <regraft/inspect.hpp>

#include "engine/match/variant.hpp"

namespace regraft::engine {

struct Question {
  const Rule& rule;
  NodeId node;  ///< Nothing for all that have the operator of the rule's root.
  size_t most_misses = 1;
  InputSizes sizes;
};

/// Takes the rule as far as a driver would, and stops short of changing the graph.
Explanation explain(Graph& graph, const Program& program, const PatternBook& book, const Question& question);

}  // namespace regraft::engine
