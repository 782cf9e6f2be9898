#pragma once

#include <regraft/inspect.hpp>

#include "engine/rewrite/editor.hpp"

namespace regraft::engine {

/// The nodes that have the operator of any variant's root, declared or not, in graph order.
std::vector<NodeId> possible_roots(Graph& graph, const Variants& variants);

/// It leaves the editor's graph as it is.
Matches find_matches(Editor& editor, const PatternBook& book, const Search& search);

/// Throws an Error that names the nodes, if a `forbid` matches any or cannot see into one.
void check_forbidden(Graph& graph, const Program& program, const PatternBook& book, const InputSizes& sizes);

}  // namespace regraft::engine
