#pragma once

#include <string>
#include <string_view>

#include "engine/formats/document/item.hpp"
#include "engine/graph/graph.hpp"

// A format's writer copies `extra`s into its file unread. So in a graph file each ends in a checksum, which also covers
// the dialect and the kind of its owner.
namespace regraft::engine::document {

enum class Owner : uint8_t { model, graph, function, value, node, attribute };

Owner owner_of(const Graph& graph, RegionId region);

/// Adds nothing for an empty one.
void add_extra(Item& mapping, std::string_view extra, std::string_view dialect, Owner owner);
/// Empty if the mapping has none. Throws a Mistake if it is not as `add_extra` left it.
std::string extra_in(const Item& mapping, std::string_view dialect, Owner owner);

}  // namespace regraft::engine::document
