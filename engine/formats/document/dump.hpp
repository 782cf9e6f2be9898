#pragma once

#include <functional>

#include "engine/formats/document/item.hpp"
#include "engine/graph/graph.hpp"

namespace regraft::engine::document {

enum class Detail : uint8_t {
  for_people,  ///< Without what only a format needs.
  whole,
};

/// Adds to a tensor's mapping the key that holds its contents, where they are not listed as `elements`.
using StoreTensor = std::function<void(const Tensor& tensor, Item& mapping)>;

/// All but the keys that describe the file itself. Throws an Error for an attribute that no file can hold.
Item dump(const Graph& graph, Detail detail, const StoreTensor& store = {});

/// The version that a node of that domain has unless it states another. With no import it is 1, as rules build it.
int usual_version(const Region& root, std::string_view domain);

}  // namespace regraft::engine::document
