// The part of RegionReader that joins the layers.

#include <fmt/format.h>

#include <algorithm>

#include "engine/formats/openvino/leftovers.hpp"
#include "engine/formats/openvino/region_reader.hpp"

namespace regraft::engine::openvino {

size_t RegionReader::layer_at(pugi::xml_node edge, const char* end) const {
  const uint64_t id = source_.number(edge, end);
  const auto found = layers_by_id_.find(id);
  if (found == layers_by_id_.end()) source_.fail(edge, fmt::format("dangling edge: no layer has the id {}", id));
  return found->second;
}

void RegionReader::read_edge(pugi::xml_node edge) {
  const auto position_of = [&](const auto& ports, const Layer& layer, const char* end, std::string_view side) {
    const uint64_t id = source_.number(edge, end);
    const auto found = ports.find({layer.id, id});
    if (found != ports.end()) return found->second;
    source_.fail(edge, fmt::format("dangling edge: layer {:?} has no {} port {}", layer.name, side, id));
  };
  const size_t producer = layer_at(edge, "from-layer");
  const Layer& from = layers_[producer];
  const Layer& to = layers_[layer_at(edge, "to-layer")];
  Input& input = inputs_[to.first_input + position_of(input_positions_, to, "to-port", "input")];
  if (input.value) source_.fail(edge, fmt::format("a second edge ends at the same port of layer {:?}", to.name));
  input.value = from.results[position_of(output_positions_, from, "from-port", "output")];
  input.producer = producer;
  if (from.type == "Parameter") parameter_ports_.push_back(input);
}

void RegionReader::connect(const Layer& layer) {
  for (size_t position = 0; position < layer.input_count; ++position) {
    const ValueId value = inputs_[layer.first_input + position].value;
    if (!value)
      source_.fail_at(layer.offset, fmt::format("no edge ends at input {} of layer {:?}", position, layer.name));
    if (layer.node) graph_.set_operand(layer.node, position, value);
  }
}

/// OpenVINO ignores what ports state, so people change a Parameter's shape or type and leave the rest of the file.
void RegionReader::forget_stale_types() {
  const bool is_resized = std::ranges::any_of(parameter_ports_, [&](const Input& port) {
    return port.stated.shape && port.stated.shape != graph_.stated_type(port.value).shape;
  });
  const bool is_retyped = std::ranges::any_of(parameter_ports_, [&](const Input& port) {
    return port.stated.element != ElementType::unknown && port.stated.element != graph_.stated_type(port.value).element;
  });
  if (!is_resized && !is_retyped) return;
  for (const ValueId value : graph_.value_ids()) {
    if (!graph_[value].producer) continue;
    TensorType type = graph_.stated_type(value);
    if (is_resized) type.shape.reset();
    if (is_retyped) type.element = ElementType::unknown;
    graph_[value].stated = graph_.store(std::move(type));
  }
}

/// What belongs to an output of the model must outlast the layer that computes it.
void RegionReader::record_source(const Layer& result) {
  const ValueId value = inputs_[result.first_input].value;
  pugi::xml_node record = pugi::xml_node(result.element).append_child("source");
  set_attribute(record, "name", graph_.name_of(value));
  if (depth_ > 0) return;
  if (source_.number(source_.root(), "version") == 10) {
    const Layer& from = layers_[inputs_[result.first_input].producer];
    const std::string suffix = from.results.size() > 1 ? fmt::format(".{}", from.results.position_of(value)) : "";
    set_attribute(record, "legacy_name", std::string(from.name) + suffix);
  }
  Leftovers leftovers;
  record.append_copy(leftovers.parse(graph_.extra_of(value)).child("port"));
}

}  // namespace regraft::engine::openvino
