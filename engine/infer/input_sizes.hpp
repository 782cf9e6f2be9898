#pragma once

#include <map>
#include <string>

#include "engine/graph/graph.hpp"

namespace regraft::engine {

/// What the user says of the main graph's inputs, beyond what the file says.
struct InputSizes {
  std::map<std::string, Extents> shapes;  ///< By the input's name.
  std::vector<std::string> assumptions;   ///< Such as `batch >= 1`.
};

/// Writes the shapes into the inputs' stated types, and into those of other inputs that share their symbols.
/// Returns whether that contradicts the file, whose other stated shapes are then stale. Throws an Error for a bad one.
bool fix_input_shapes(Graph& graph, const std::map<std::string, Extents>& shapes);

/// What each symbol of the inputs stands for under the assumptions. Throws an Error for a bad one.
std::map<std::string_view, Dim> assumed_symbols(const Graph& graph, const std::vector<std::string>& assumptions);

}  // namespace regraft::engine
