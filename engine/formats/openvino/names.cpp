// Layers have names, and ports have sets of them. A model's interface is in both.

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "engine/formats/openvino/layer_list.hpp"
#include "engine/formats/openvino/text.hpp"

namespace regraft::engine::openvino {
namespace {

using enum Layer::Role;

class Namer {
 public:
  Namer(const Graph& graph, LayerList& list) : graph_(graph), list_(list), is_fixed_(list.layers.size()) {}

  void run() {
    for (size_t index = 0; index < list_.layers.size(); ++index) {
      const Layer& layer = list_.layers[index];
      if (layer.role == parameter) {
        is_fixed_[index] = true;
        interface_.insert(layer.outputs[0].value);
      } else if (layer.role == result) {
        is_fixed_[index] = !layer.name.empty();
        restore_output(layer);
      }
    }
    name_layers();
    if (graph_.edited) drop_taken_port_names();
  }

 private:
  void restore_output(const Layer& output) {
    const ValueId value = output.inputs[0].value;
    const LayerList::Place place = list_.places.at(value);
    const pugi::xml_node source = output.kept.child("source");
    const bool is_first = interface_.insert(value).second;
    if (source.attribute("name").value() != graph_.name_of(value)) return;

    Port& port = list_.layers[place.layer].outputs[place.port];
    if (is_first && !graph_[graph_[value].region].parent) {
      if (source.child("port").first_child()) port.kept = source.child("port");
      port.names = port_names(graph_.name_of(value), source.child("port"));
    }
    if (const pugi::xml_attribute name = source.attribute("legacy_name")) give_legacy_name(place, name.value());
  }

  /// IR 10 calls an output after its layer, with the port's position if the layer has several.
  void give_legacy_name(LayerList::Place place, const std::string& name) {
    Layer& layer = list_.layers[place.layer];
    const std::string suffix = layer.outputs.size() > 1 ? fmt::format(".{}", place.port) : "";
    if (!is_fixed_[place.layer] && name.ends_with(suffix)) layer.name = name.substr(0, name.size() - suffix.size());
    is_fixed_[place.layer] = true;
    if (layer.name + suffix == name) return;
    std::string& names = layer.outputs[place.port].names;
    names += (names.empty() ? "" : ",") + boost::replace_all_copy(name, ",", "\\,");
  }

  void name_layers() {
    boost::unordered_flat_map<std::string, size_t> last_suffixes(list_.layers.size());
    std::vector<Layer*> waiting;
    for (size_t index = 0; index < list_.layers.size(); ++index) {
      if (is_fixed_[index]) last_suffixes.try_emplace(list_.layers[index].name, 0);
    }
    for (size_t index = 0; index < list_.layers.size(); ++index) {
      Layer& layer = list_.layers[index];
      const bool is_free = last_suffixes.try_emplace(layer.name, 0).second;
      if (layer.name.empty() || (!is_free && !is_fixed_[index] && graph_.edited)) waiting.push_back(&layer);
    }
    for (Layer* layer : waiting) {
      const std::string stem = layer->name.empty() ? std::string(layer_type(graph_, *layer)) : layer->name;
      do {
        layer->name = fmt::format("{}_{}", stem, ++last_suffixes[stem]);
      } while (!last_suffixes.try_emplace(layer->name, 0).second);
    }
  }

  /// The engine keeps whole sets apart, but cannot know that one name is inside another set.
  void drop_taken_port_names() {
    boost::unordered_flat_set<std::string> taken;
    const auto take = [&](std::string_view names) {
      for (const std::string_view name : items_of(names)) taken.emplace(name);
    };
    for (const Layer& layer : list_.layers) {
      take(layer.kept.attribute("output_names").value());
      take(layer.kept.child("source").attribute("legacy_name").value());
      if (layer.role == parameter) take(layer.name);
      for (const Port& port : layer.outputs) take(interface_.contains(port.value) ? port.names : "");
    }
    for (Layer& layer : list_.layers) {
      for (Port& port : layer.outputs) {
        if (interface_.contains(port.value)) continue;
        std::vector<std::string_view> names = items_of(port.names);
        std::erase_if(names, [&](std::string_view name) { return name.empty() || !taken.emplace(name).second; });
        port.names = fmt::to_string(fmt::join(names, ","));
      }
    }
  }

  const Graph& graph_;
  LayerList& list_;
  std::vector<bool> is_fixed_;  ///< By layer: whether its name is part of the interface.
  boost::unordered_flat_set<ValueId> interface_;
};

}  // namespace

void settle_names(const Graph& graph, LayerList& list) { Namer(graph, list).run(); }

}  // namespace regraft::engine::openvino
