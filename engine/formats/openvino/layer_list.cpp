#include "engine/formats/openvino/layer_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "engine/graph/order.hpp"

namespace regraft::engine::openvino {
namespace {

using enum Layer::Role;

class Lister {
 public:
  Lister(const Graph& graph, Leftovers& leftovers) : graph_(graph), leftovers_(leftovers) {}

  LayerList list(RegionId region) && {
    for (const ValueId input : graph_[region].inputs) add_leaf(parameter, input);
    for (const NodeId node : schedule(graph_, region)) {
      for (const ValueId operand : operands_of(node)) require(operand);
      add_operation(node);
    }
    for (const ValueId value : graph_[region].stored) {
      if (graph_[value].alive && graph_[value].use_count == 0) require(value);
    }
    const std::vector<ValueId> outputs = graph_.outputs(region);
    for (const ValueId output : outputs) require(output);
    pugi::xml_node kept = leftovers_.parse(graph_[region].extra).first_child().child("layers").child("layer");
    for (const ValueId output : outputs) {
      add({.role = result, .name = kept.attribute("name").value(), .inputs = {output}, .kept = kept}, {});
      kept = kept.next_sibling("layer");
    }
    number_layers();
    return std::move(list_);
  }

 private:
  /// Trailing operands may be omitted. The IR has no way to omit others.
  [[nodiscard]] std::vector<ValueId> operands_of(NodeId node) const {
    std::vector<ValueId> operands = graph_.operands(node);
    while (!operands.empty() && !operands.back()) operands.pop_back();
    if (std::ranges::find(operands, ValueId()) != operands.end()) {
      throw Unwritable(fmt::format("{} omits an operand before its last", describe(graph_, node)));
    }
    return operands;
  }

  /// Adds the layers that make the value, where they are not there yet.
  void require(ValueId wanted) {
    if (is_listed(wanted)) return;
    for (std::vector pending{wanted}; !pending.empty();) {
      const ValueId value = pending.back();
      const NodeId producer = graph_[value].producer;
      if (is_listed(value)) {
        pending.pop_back();
      } else if (graph_[value].data) {
        add_leaf(constant, value);
      } else if (!producer) {
        throw Unwritable(fmt::format("a body reads the outer input {:?}", graph_.name_of(value)));
      } else {
        const size_t waiting = pending.size();
        for (const ValueId operand : operands_of(producer)) {
          if (!is_listed(operand)) pending.push_back(operand);
        }
        if (pending.size() == waiting) add_operation(producer);
      }
    }
  }

  [[nodiscard]] bool is_listed(ValueId value) const { return list_.places.contains(value); }

  void add_leaf(Layer::Role role, ValueId value) {
    const pugi::xml_node kept = leftovers_.parse(graph_.extra_of(value)).child("layer");
    const pugi::xml_attribute name = kept.attribute("name");
    add({.role = role, .name = std::string(name ? name.value() : graph_.name_of(value)), .kept = kept},
        {value.index(), 1});
  }

  void add_operation(NodeId node) {
    add({.node = node,
         .name = std::string(graph_.name_of(node)),
         .inputs = operands_of(node),
         .kept = leftovers_.parse(graph_.extra_of(node)).child("layer")},
        graph_[node].results);
  }

  void add(Layer layer, IdRange<ValueId> results) {
    for (const ValueId value : results) {
      const pugi::xml_node kept = leftovers_.parse(graph_.extra_of(value)).child("port");
      list_.places[value] = {list_.layers.size(), layer.outputs.size()};
      layer.outputs.push_back({value, port_names(graph_.name_of(value), kept), kept});
    }
    list_.layers.push_back(std::move(layer));
  }

  void number_layers() {
    std::set<uint64_t> kept_ids;
    for (const Layer& layer : list_.layers) {
      if (const pugi::xml_attribute id = layer.kept.attribute("id")) kept_ids.insert(id.as_ullong());
    }
    uint64_t next = 0;
    for (Layer& layer : list_.layers) {
      while (kept_ids.contains(next)) ++next;
      const pugi::xml_attribute id = layer.kept.attribute("id");
      layer.id = id ? id.as_ullong() : next++;
    }
  }

  const Graph& graph_;
  Leftovers& leftovers_;
  LayerList list_;
};

}  // namespace

std::string port_names(std::string_view value_name, pugi::xml_node kept) {
  const pugi::xml_attribute names = kept.attribute("names");
  return std::string(names ? names.value() : value_name);
}

std::string_view layer_type(const Graph& graph, const Layer& layer) {
  if (layer.role == operation) return graph[graph[layer.node].op].name;
  if (layer.role == parameter) return "Parameter";
  return layer.role == constant ? "Const" : "Result";
}

LayerList list_layers(const Graph& graph, RegionId region, Leftovers& leftovers) {
  return Lister(graph, leftovers).list(region);
}

}  // namespace regraft::engine::openvino
