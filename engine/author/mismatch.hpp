#pragma once

#include "engine/match/variant.hpp"

// Words for the ways in which a graph's structure differs from a pattern's.
namespace regraft::engine {

/// For a check that fails.
std::string mismatch_text(const TestTable& tests, const Inference& inference, const Check& check, const Datum& subject);
/// For a node that a match at `root` cannot absorb. The matched nodes are sorted.
std::string exposure_text(const Graph& graph, NodeId node, NodeId root, std::span<const NodeId> matched);

}  // namespace regraft::engine
