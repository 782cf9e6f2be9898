#pragma once

#include <functional>

#include "engine/formats/document/item.hpp"
#include "engine/graph/graph.hpp"

namespace regraft::engine::document {

/// How to load what an attribute holds beyond plain values.
struct AttributeParts {
  std::function<Tensor(const Item& mapping)> tensor;
  std::function<RegionId(const Item& mapping)> body;
};

/// The `attributes` of a node's mapping. Throws a Mistake.
std::vector<Attribute> load_attributes(Graph& graph, const Item& node, const AttributeParts& parts);

}  // namespace regraft::engine::document
