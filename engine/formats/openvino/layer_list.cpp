#include "engine/formats/openvino/layer_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "engine/graph/order.hpp"

namespace regraft::engine::openvino {
namespace {

using enum Layer::Role;

/// Layers or ports get the ids that were kept for them, each once, and else the first free one from their position on.
template <class Numbered>
void number(std::vector<Numbered>& all, uint64_t first) {
  std::map<uint64_t, const Numbered*> holders;
  for (const Numbered& each : all) {
    if (const pugi::xml_attribute id = each.kept.attribute("id")) holders.emplace(id.as_ullong(), &each);
  }
  uint64_t next = first;
  for (size_t position = 0; position < all.size(); ++position) {
    next = std::max(next, first + position);
    while (holders.contains(next)) ++next;
    const pugi::xml_attribute id = all[position].kept.attribute("id");
    all[position].id = id && holders.at(id.as_ullong()) == &all[position] ? id.as_ullong() : next++;
  }
}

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
      add({.role = result, .name = kept.attribute("name").value(), .kept = kept}, {output}, {});
      kept = kept.next_sibling("layer");
    }
    number(list_.layers, 0);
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
    add({.role = role, .name = std::string(name ? name.value() : graph_.name_of(value)), .kept = kept}, {},
        {value.index(), 1});
  }

  void add_operation(NodeId node) {
    add({.node = node,
         .name = std::string(graph_.name_of(node)),
         .kept = leftovers_.parse(graph_.extra_of(node)).child("layer")},
        operands_of(node), graph_[node].results);
  }

  void add(Layer layer, const std::vector<ValueId>& operands, IdRange<ValueId> results) {
    pugi::xml_node port = layer.kept.child("input").child("port");
    for (const ValueId value : operands)
      layer.inputs.push_back({value, std::exchange(port, port.next_sibling("port"))});
    for (const ValueId value : results) {
      const pugi::xml_node kept = leftovers_.parse(graph_.extra_of(value)).child("port");
      list_.places[value] = {list_.layers.size(), layer.outputs.size()};
      layer.outputs.push_back({value, kept, port_names(graph_.name_of(value), kept)});
    }
    number(layer.inputs, 0);
    number(layer.outputs, operands.size());
    list_.layers.push_back(std::move(layer));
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
