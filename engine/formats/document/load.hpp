#pragma once

#include <memory>

#include "engine/formats/document/item.hpp"
#include "engine/graph/graph.hpp"

namespace regraft::engine::document {

/// The inverse of `dump`. `data` is the file that offsets refer to, or null. Throws a Mistake.
Graph load(const Item& model, const std::shared_ptr<const MappedFile>& data);

}  // namespace regraft::engine::document
