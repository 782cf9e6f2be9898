#pragma once

#include <pugixml.hpp>
#include <string>
#include <vector>

#include "engine/graph/graph.hpp"

// A layer's `data` is untyped text. Each attribute gets the sort that it looks like, unless its name says otherwise.
// The `decompression` mark in a Convert's `rt_info` is an attribute too, so that rules can see it and build it.
namespace regraft::engine::openvino {

/// Takes the attributes out of the layer.
std::vector<Attribute> take_attributes(Graph& graph, const Operator& op, pugi::xml_node layer);

/// Adds all but the bodies to the layer's `data` and `rt_info`.
void write_attributes(const Graph& graph, NodeId node, pugi::xml_node layer, pugi::xml_node data);

/// Throws Unwritable unless an XML element or attribute can have the name.
std::string xml_name(std::string_view name);

}  // namespace regraft::engine::openvino
