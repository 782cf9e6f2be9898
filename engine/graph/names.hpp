#pragma once

#include "engine/graph/graph.hpp"

namespace regraft::engine {

/// Gives every live value a name that no other in its root has, and does the same for the nodes that have names.
/// The interface of each root and pinned values keep theirs, and others keep theirs where they can.
void make_names_unique(Graph& graph);

}  // namespace regraft::engine
