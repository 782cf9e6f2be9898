#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <string>
#include <vector>

#include "engine/formats/openvino/leftovers.hpp"
#include "engine/graph/graph.hpp"

namespace regraft::engine::openvino {

struct Port {
  ValueId value;
  pugi::xml_node kept;
  std::string names;  ///< Of an output.
  uint64_t id = 0;
};

struct Layer {
  enum class Role : uint8_t { parameter, constant, operation, result };

  Role role = Role::operation;
  NodeId node;  ///< Of an operation.
  uint64_t id = 0;
  std::string name;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  pugi::xml_node kept;
};

/// The layers that a region is written as, in the order of the file.
struct LayerList {
  struct Place {
    size_t layer = 0;
    size_t port = 0;
  };

  std::vector<Layer> layers;
  boost::unordered_flat_map<ValueId, Place> places;
};

/// The `names` of a value's port, given what was kept of it.
std::string port_names(std::string_view value_name, pugi::xml_node kept);
/// The layer's `type`.
std::string_view layer_type(const Graph& graph, const Layer& layer);

/// A body captures nothing in the IR, so it gets its own copy of the constant expressions that it reads from outside.
LayerList list_layers(const Graph& graph, RegionId region, Leftovers& leftovers);

/// Gives the outputs the names that they had, and every layer a name. In an edited graph no name is used twice.
void settle_names(const Graph& graph, LayerList& list);

}  // namespace regraft::engine::openvino
