#pragma once

#include <string>

#include "engine/graph/graph.hpp"

namespace regraft::engine::text {

/// For people, in the syntax of rules: without large tensors' contents, or what only a format needs.
std::string print(const Graph& graph);

}  // namespace regraft::engine::text
