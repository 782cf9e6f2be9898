#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <vector>

#include "engine/formats/openvino/source.hpp"
#include "engine/graph/graph.hpp"

namespace regraft::engine::openvino {

/// Reads a <net> or a body. Parameters become inputs, Consts stored values, Results outputs and other layers nodes.
class RegionReader {
 public:
  RegionReader(Source& source, Graph& graph, RegionId region, int depth)
      : source_(source), graph_(graph), region_(region), depth_(depth) {}

  void read(pugi::xml_node net);

 private:
  struct Layer {
    pugi::xml_node element;  ///< Once it is read, only a Result's stays.
    ptrdiff_t offset = 0;
    uint64_t id = 0;
    std::string_view type;
    std::string_view name;
    NodeId node;
    IdRange<ValueId> results;
    size_t first_input = 0;  ///< In `inputs_`.
    size_t input_count = 0;
  };
  struct Input {
    ValueId value;
    size_t producer = 0;  ///< In `layers_`.
    TensorType stated;    ///< By the port.
  };
  /// A layer's id and a port's.
  using PortKey = std::pair<uint64_t, uint64_t>;

  void read_layer(pugi::xml_node element);
  void read_inputs(Layer& layer);
  void read_outputs(const Layer& layer);
  void add_port(boost::unordered_flat_map<PortKey, size_t>& ports, const Layer& layer, pugi::xml_node port,
                size_t usual_id, size_t position);
  NodeId read_node(const Layer& layer, size_t result_count);
  ValueId read_parameter(const Layer& layer);
  ValueId read_constant(const Layer& layer);
  TensorType read_type(const Layer& layer) const;
  void keep_leftovers(const Layer& layer);

  void read_edge(pugi::xml_node edge);
  void connect(const Layer& layer);
  void forget_stale_types();
  void record_source(const Layer& result);
  size_t layer_at(pugi::xml_node edge, const char* end) const;

  Source& source_;
  Graph& graph_;
  RegionId region_;
  int depth_;
  std::vector<Layer> layers_;
  std::vector<Input> inputs_;
  std::vector<Input> parameter_ports_;  ///< Their own, and those that read them.
  boost::unordered_flat_map<uint64_t, size_t> layers_by_id_;
  boost::unordered_flat_map<PortKey, size_t> input_positions_;
  boost::unordered_flat_map<PortKey, size_t> output_positions_;
};

}  // namespace regraft::engine::openvino
