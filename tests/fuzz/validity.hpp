#pragma once

#include <stdexcept>

#include "engine/graph/graph.hpp"

namespace regraft::engine {

/// A promise of the engine's that does not hold. It is no Error, so nothing takes it for a refusal of bad input.
struct BrokenPromise : std::logic_error {
  using std::logic_error::logic_error;
};

/// Throws a BrokenPromise unless the use lists, the regions and the order of a numbered graph agree with its nodes.
void check_validity(const Graph& graph);

}  // namespace regraft::engine
