#pragma once

#include "engine/formats/document/tensors.hpp"
#include "engine/graph/graph.hpp"

namespace regraft::engine::document {

/// The inverse of `dump`. Throws a Mistake.
Graph load(const Item& model, const DataSource& data);

}  // namespace regraft::engine::document
