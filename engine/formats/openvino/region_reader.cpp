#include "engine/formats/openvino/region_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <utility>

#include "engine/formats/openvino/attributes.hpp"
#include "engine/formats/openvino/leftovers.hpp"
#include "engine/formats/openvino/text.hpp"
#include "engine/formats/openvino/types.hpp"
#include "engine/graph/order.hpp"
#include "regraft/error.hpp"

namespace regraft::engine::openvino {
namespace {

constexpr int kDeepestBody = 64;

/// A copy, since the callers remove children as they go.
std::vector<pugi::xml_node> children_of(pugi::xml_node parent, const char* name) {
  const auto children = parent.children(name);
  return {children.begin(), children.end()};
}

/// Only the first would be read, and the next would then be written in its place.
void refuse_repeats(const Source& source, pugi::xml_node parent, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const pugi::xml_node second = parent.child(name).next_sibling(name))
      source.fail(second, fmt::format("<{}> has a second <{}>", parent.name(), name));
  }
}

/// A `version` other than `opsetN`, such as `extension`, is a domain.
Operator operator_of(std::string_view type, std::string_view version) {
  constexpr std::string_view kPrefix = "opset";
  const int number = version.starts_with(kPrefix) ? to_number<int>(version.substr(kPrefix.size())).value_or(0) : 0;
  return number > 0 ? Operator{"", type, number} : Operator{version, type, 1};
}

/// A port without sizes is a scalar or of unknown rank, so nothing is known of its shape.
TensorType take_type(const Source& source, pugi::xml_node port) {
  TensorType type{.element = type_named(port.attribute("precision").value())};
  if (type.element != ElementType::unknown) port.remove_attribute("precision");
  while (const pugi::xml_node dim = port.child("dim")) {
    const int64_t size = to_number<int64_t>(dim.child_value()).value_or(-2);
    if (size < -1) source.fail(dim, fmt::format("{:?} is no size", dim.child_value()));
    if (!type.shape) type.shape.emplace();
    type.shape->push_back(size < 0 ? Dim() : Dim(size));
    port.remove_child(dim);
  }
  return type;
}

}  // namespace

void RegionReader::read(pugi::xml_node net) {
  if (depth_ > kDeepestBody) source_.fail(net, fmt::format("bodies are nested more than {} deep", kDeepestBody));
  refuse_repeats(source_, net, {"layers", "edges"});
  pugi::xml_node layers = net.child("layers");
  pugi::xml_node edges = net.child("edges");
  if (!layers) source_.fail(net, fmt::format("<{}> has no <layers>", net.name()));
  for (const pugi::xml_node layer : children_of(layers, "layer")) read_layer(layer);
  for (const pugi::xml_node edge : children_of(edges, "edge")) {
    read_edge(edge);
    edges.remove_child(edge);
  }

  std::vector<ValueId> outputs;
  for (const Layer& layer : layers_) {
    connect(layer);
    if (layer.type != "Result") continue;
    outputs.push_back(inputs_[layer.first_input].value);
    record_source(layer);
  }
  graph_.set_outputs(region_, outputs);
  if (depth_ == 0) forget_stale_types();
  try {
    schedule(graph_, region_);
  } catch (const Error& cycle) {
    source_.fail(edges, cycle.what());
  }

  graph_[region_].name = graph_.intern(net.attribute("name").value());
  net.remove_attribute("name");
  remove_if_bare(edges);
  graph_[region_].extra = graph_.intern(leftovers_of(net));
}

void RegionReader::read_layer(pugi::xml_node element) {
  Layer layer{element, element.offset_debug(), source_.number(element, "id"), source_.text(element, "type"),
              source_.text(element, "name")};
  if (const auto [entry, is_new] = layers_by_id_.try_emplace(layer.id, layers_.size()); !is_new) {
    source_.fail(element, fmt::format("layer {:?} has the duplicate id {}, as {:?} has", layer.name, layer.id,
                                      layers_[entry->second].name));
  }
  refuse_repeats(source_, element, {"data", "input", "output"});
  read_inputs(layer);
  const size_t output_count = children_of(element.child("output"), "port").size();
  const auto require_ports = [&](size_t inputs, size_t outputs) {
    if (layer.input_count == inputs && output_count == outputs) return;
    source_.fail(element, fmt::format("{} {:?} must have {} input and {} output ports", layer.type, layer.name, inputs,
                                      outputs));
  };
  if (layer.type == "Result") {
    require_ports(1, 0);
  } else if (layer.type == "Parameter" || layer.type == "Const") {
    require_ports(0, 1);
    layer.results = {(layer.type == "Const" ? read_constant(layer) : read_parameter(layer)).index(), 1};
  } else {
    layer.node = read_node(layer, output_count);
    layer.results = graph_[layer.node].results;
  }
  read_outputs(layer);
  keep_leftovers(layer);
  // The graph grows into the memory that the document gives up.
  if (layer.type != "Result") element.parent().remove_child(std::exchange(layer.element, {}));
  layers_.push_back(layer);
}

void RegionReader::add_port(boost::unordered_flat_map<PortKey, size_t>& ports, const Layer& layer, pugi::xml_node port,
                            size_t usual_id, size_t position) {
  const uint64_t id = source_.number(port, "id");
  if (!ports.try_emplace({layer.id, id}, position).second) {
    source_.fail(port, fmt::format("layer {:?} has the duplicate port id {}", layer.name, id));
  }
  if (id == usual_id) port.remove_attribute("id");
}

void RegionReader::read_inputs(Layer& layer) {
  layer.first_input = inputs_.size();
  pugi::xml_node input = layer.element.child("input");
  for (const pugi::xml_node port : input.children("port")) {
    add_port(input_positions_, layer, port, layer.input_count, layer.input_count);
    inputs_.push_back({.stated = take_type(source_, port)});
    ++layer.input_count;
  }
  // Bare ports hold the places of those after them.
  while (input.last_child() && is_bare(input.last_child())) input.remove_child(input.last_child());
  remove_if_bare(input);
}

void RegionReader::read_outputs(const Layer& layer) {
  pugi::xml_node output = layer.element.child("output");
  for (size_t position = 0; position < layer.results.size(); ++position) {
    pugi::xml_node port = output.child("port");
    add_port(output_positions_, layer, port, layer.input_count + position, position);
    Value& value = graph_[layer.results[position]];
    TensorType type = take_type(source_, port);
    if (layer.type == "Parameter") parameter_ports_.push_back({.value = layer.results[0], .stated = {type.element}});
    if (layer.node) value.stated = graph_.store(std::move(type));
    std::string name = port.attribute("names").value();
    if (name.empty()) {
      name = layer.results.size() == 1 ? std::string(layer.name) : fmt::format("{}.{}", layer.name, position);
      set_attribute(port, "names", "");
    } else if (layer.type == "Parameter" && name != layer.name && std::ranges::count(items_of(name), layer.name) > 0) {
      name = layer.name;  // Users name an input on the command line.
    } else {
      port.remove_attribute("names");
    }
    value.name = graph_.store(name);
    value.extra = graph_.store(leftovers_of(port));
    output.remove_child(port);
  }
  remove_if_bare(output);
}

NodeId RegionReader::read_node(const Layer& layer, size_t result_count) {
  pugi::xml_node element = layer.element;
  const Operator op = operator_of(layer.type, source_.text(element, "version"));
  std::vector<Attribute> attributes = take_attributes(graph_, op, element);
  while (const pugi::xml_node net = element.find_child([](pugi::xml_node child) { return child.child("layers"); })) {
    const RegionId body = graph_.add_region(region_);
    RegionReader(source_, graph_, body, depth_ + 1).read(net);
    attributes.push_back({graph_.intern(net.name()), body});
    element.remove_child(net);
  }
  const std::vector<ValueId> unconnected(layer.input_count);
  const NodeId node = graph_.add_node(region_, graph_.intern(op), unconnected, result_count, std::move(attributes));
  graph_[node].name = graph_.store(layer.name);
  return node;
}

TensorType RegionReader::read_type(const Layer& layer) const {
  pugi::xml_node data = layer.element.child("data");
  if (!data) source_.fail(layer.element, fmt::format("{} {:?} has no <data>", layer.type, layer.name));
  const std::string_view shape = source_.text(data, "shape");
  const std::optional<TensorType> type = parse_type(source_.text(data, "element_type"), shape);
  if (!type) source_.fail(data, fmt::format("{:?} is no shape", shape));
  if (type->element != ElementType::unknown) data.remove_attribute("element_type");
  if (static_extents(*type)) data.remove_attribute("shape");
  return *type;
}

ValueId RegionReader::read_parameter(const Layer& layer) {
  const ValueId value = graph_.add_input(region_);
  graph_[value].stated = graph_.store(read_type(layer));
  return value;
}

ValueId RegionReader::read_constant(const Layer& layer) {
  pugi::xml_node data = layer.element.child("data");
  TensorType type = read_type(layer);
  const std::optional<Extents> extents = static_extents(type);
  const std::optional<size_t> count = extents ? element_count(*extents) : std::nullopt;
  if (!count) source_.fail(data, fmt::format("the shape of Const {:?} is dynamic or too large", layer.name));
  FileRange range = source_.weights(data);
  data.remove_attribute("offset");
  data.remove_attribute("size");

  ValueId value;
  if (type.element == ElementType::unknown) {
    if (range.size < *count / CHAR_BIT)
      source_.fail(data, fmt::format("Const {:?} has {} bytes, too few for its shape", layer.name, range.size));
    const Extents length{static_cast<int64_t>(range.size)};
    value = graph_.add_stored(region_, Tensor::borrowed(ElementType::u8, length, range), ValueKind::input);
  } else {
    const size_t needed = packed_size(type.element, *count);
    if (range.size < needed) {
      source_.fail(data,
                   fmt::format("Const {:?} has {} bytes, but its shape needs {}", layer.name, range.size, needed));
    }
    range.size = needed;
    value = graph_.add_stored(region_, Tensor::borrowed(type.element, *extents, range));
  }
  graph_[value].stated = graph_.store(std::move(type));
  return value;
}

void RegionReader::keep_leftovers(const Layer& layer) {
  pugi::xml_node element = layer.element;
  // A body's `port_map` and `back_edges` refer to the ids of its Parameters and Results.
  if (depth_ == 0 || layer.node || layer.type == "Const") element.remove_attribute("id");
  if (layer.node || element.attribute("version").value() == std::string_view("opset1")) {
    element.remove_attribute("version");
  }
  element.remove_attribute("type");
  remove_if_bare(element.child("data"));
  if (layer.node) {
    element.remove_attribute("name");
    graph_[layer.node].extra = graph_.store(leftovers_of(element));
  } else if (!layer.results.empty()) {
    Value& value = graph_[layer.results[0]];
    if (graph_[value.name] == layer.name && layer.type == "Const") element.remove_attribute("name");
    value.extra = graph_.store(leftovers_of(element).append(graph_[value.extra]));
  }
}

}  // namespace regraft::engine::openvino
