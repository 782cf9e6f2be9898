#pragma once

#include "engine/formats/openvino/layer_list.hpp"
#include "engine/formats/openvino/weights_file.hpp"

namespace regraft::engine::openvino {

/// Writes a region as a <net> or a body, and plans its constants into the .bin.
class RegionWriter {
 public:
  RegionWriter(const Graph& graph, RegionId region, Leftovers& leftovers, WeightsFile& weights);

  void write(pugi::xml_node net);

 private:
  void write_layer(const Layer& layer, pugi::xml_node element);
  void write_operation(const Layer& layer, pugi::xml_node element, pugi::xml_node data) const;
  void write_parameter(const Layer& layer, pugi::xml_node data) const;
  void write_constant(const Layer& layer, pugi::xml_node data);
  void write_ports(const Layer& layer, pugi::xml_node element, pugi::xml_node edges) const;
  pugi::xml_node write_port(pugi::xml_node parent, const Port& listed) const;
  void write_bodies(NodeId node, pugi::xml_node element) const;

  const Graph& graph_;
  RegionId region_;
  Leftovers& leftovers_;
  WeightsFile& weights_;
  LayerList list_;
};

}  // namespace regraft::engine::openvino
