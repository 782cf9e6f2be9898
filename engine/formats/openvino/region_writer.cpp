#include "engine/formats/openvino/region_writer.hpp"

#include <fmt/format.h>

#include "engine/formats/openvino/attributes.hpp"
#include "engine/formats/openvino/types.hpp"

namespace regraft::engine::openvino {
namespace {

using enum Layer::Role;

constexpr int kFirstOpsetWithIdentity = 16;

/// The `element_type` of a Parameter or a Const. The file's text stands for a type that the engine lacks.
void write_element_type(const Layer& layer, ElementType type, pugi::xml_node data) {
  if (names_of(type).type != type) {
    throw Unwritable(fmt::format("the IR cannot hold the {} elements of {:?}", traits(type).name, layer.name));
  }
  if (type != ElementType::unknown || !data.attribute("element_type")) {
    set_attribute(data, "element_type", names_of(type).element_type);
  }
}

}  // namespace

RegionWriter::RegionWriter(const Graph& graph, RegionId region, Leftovers& leftovers, WeightsFile& weights)
    : graph_(graph),
      region_(region),
      leftovers_(leftovers),
      weights_(weights),
      list_(list_layers(graph, region, leftovers)) {
  settle_names(graph, list_);
}

void RegionWriter::write(pugi::xml_node net) {
  const pugi::xml_node kept = leftovers_.parse(graph_[region_].extra).first_child();
  if (!graph_[region_].name.empty()) set_attribute(net, "name", graph_[region_].name);
  pugi::xml_node layers = net.append_child("layers");
  const pugi::xml_node edges = net.append_child("edges");
  for (const Layer& layer : list_.layers) {
    const pugi::xml_node element = layers.append_child("layer");
    write_layer(layer, element);
    write_ports(layer, element, edges);
    if (layer.role == operation) write_bodies(layer.node, element);
  }
  restore(layers, kept.child("layers"), {"layer"});
  restore(edges, kept.child("edges"));
  restore(net, kept, {"layers", "edges"});
}

void RegionWriter::write_layer(const Layer& layer, pugi::xml_node element) {
  element.append_attribute("id") = layer.id;
  set_attribute(element, "name", layer.name);
  set_attribute(element, "type", layer_type(graph_, layer));
  set_attribute(element, "version", "opset1");
  const pugi::xml_node data = element.append_child("data");
  restore(data, layer.kept.child("data"));
  restore(element, layer.kept, {"id", "name", "data", "input", "output", layer.role == result ? "source" : "data"});
  if (layer.role == operation) write_operation(layer, element, data);
  if (layer.role == parameter) write_parameter(layer, data);
  if (layer.role == constant) write_constant(layer, data);
  if (layer.role == result &&
      layer.kept.child("source").attribute("name").value() != graph_.name_of(layer.inputs[0].value)) {
    element.remove_attribute("output_names");  // They were those of another value.
  }
  remove_if_bare(data);
}

void RegionWriter::write_operation(const Layer& layer, pugi::xml_node element, pugi::xml_node data) const {
  const Operator& op = graph_[graph_[layer.node].op];
  if (op.name == "Const" || op.name == "Parameter" || op.name == "Result") {
    throw Unwritable(
        fmt::format("{} would be read as a constant, an input or an output", describe(graph_, layer.node)));
  }
  int version = std::max(op.version, 1);
  if (op.domain.empty() && op.name == "Identity" && version < kFirstOpsetWithIdentity && !layer.inputs.empty()) {
    // The engine built it to keep a name. A conversion to the same type does that in every release of OpenVINO.
    const TypeNames& type = names_of(evident_type(graph_, layer.inputs[0].value).element);
    if (type.type != ElementType::unknown) {
      set_attribute(element, "type", "Convert");
      set_attribute(data, "destination_type", type.element_type);
      return;
    }
    version = kFirstOpsetWithIdentity;
  }
  set_attribute(element, "version", op.domain.empty() ? fmt::format("opset{}", version) : std::string(op.domain));
  write_attributes(graph_, layer.node, element, data);
}

void RegionWriter::write_parameter(const Layer& layer, pugi::xml_node data) const {
  const TensorType& type = graph_.stated_type(layer.outputs[0].value);
  set_attribute(data, "shape", shape_text(type.shape, data.attribute("shape").as_string("...")));
  write_element_type(layer, type.element, data);
}

void RegionWriter::write_constant(const Layer& layer, pugi::xml_node data) {
  const Tensor& contents = graph_.data_of(layer.outputs[0].value);
  const TensorType type = evident_type(graph_, layer.outputs[0].value);
  // Only a Const of a type that the engine lacks is read as a variable.
  const auto extents = static_extents(type);
  const bool is_opaque = type.element == ElementType::unknown && extents && element_count(*extents);
  if (graph_[layer.outputs[0].value].kind != ValueKind::constant && !is_opaque)
    throw Unwritable(fmt::format("the IR cannot hold the variable {:?}", layer.name));
  write_element_type(layer, type.element, data);
  set_attribute(data, "shape", shape_text(type.shape));
  data.append_attribute("offset") = weights_.add(contents);
  data.append_attribute("size") = contents.byte_size();
}

void RegionWriter::write_ports(const Layer& layer, pugi::xml_node element, pugi::xml_node edges) const {
  const pugi::xml_node inputs = element.append_child("input");
  for (const Port& input : layer.inputs) {
    write_port(inputs, input);
    const LayerList::Place from = list_.places.at(input.value);
    pugi::xml_node edge = edges.append_child("edge");
    edge.append_attribute("from-layer") = list_.layers[from.layer].id;
    edge.append_attribute("from-port") = list_.layers[from.layer].outputs[from.port].id;
    edge.append_attribute("to-layer") = layer.id;
    edge.append_attribute("to-port") = input.id;
  }
  restore(inputs, layer.kept.child("input"), {"port"});
  remove_if_bare(inputs);

  const pugi::xml_node outputs = element.append_child("output");
  for (const Port& output : layer.outputs) {
    const pugi::xml_node port = write_port(outputs, output);
    if (!port.attribute("precision")) set_attribute(port, "precision", names_of(ElementType::unknown).precision);
    if (!output.names.empty()) set_attribute(port, "names", output.names);
  }
  restore(outputs, layer.kept.child("output"));
  remove_if_bare(outputs);
}

pugi::xml_node RegionWriter::write_port(pugi::xml_node parent, const Port& listed) const {
  const TensorType type = evident_type(graph_, listed.value);
  pugi::xml_node port = parent.append_child("port");
  port.append_attribute("id") = listed.id;
  const TypeNames& names = names_of(type.element);
  if (names.type != ElementType::unknown) port.append_attribute("precision") = names.precision;
  if (type.shape) {
    for (const Dim& size : *type.shape) port.append_child("dim").text() = size.is_static() ? size.value() : -1;
  }
  restore(port, listed.kept, {"id", "names"});
  return port;
}

void RegionWriter::write_bodies(NodeId node, pugi::xml_node element) const {
  for (const Attribute& attribute : graph_.attributes_of(node)) {
    if (const auto* body = attribute.value.get_if<RegionId>()) {
      RegionWriter(graph_, *body, leftovers_, weights_).write(element.append_child(xml_name(attribute.name).c_str()));
    }
  }
}

}  // namespace regraft::engine::openvino
