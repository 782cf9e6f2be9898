#include "engine/formats/onnx/scopes.hpp"

#include <fmt/format.h>

#include "engine/formats/onnx/wire.hpp"

namespace regraft::engine::onnx {

void Scopes::define(ValueId value, std::string_view name) {
  if (name.empty()) throw Malformed("an input or an initializer has no name");
  graph_[value].name = graph_.store(name);
  if (!names_in(graph_[value].region).add(value)) throw Malformed(fmt::format("the value {:?} is defined twice", name));
}

NameIndex<ValueId>& Scopes::names_in(RegionId region) {
  while (names_.size() <= region.index()) names_.emplace_back(graph_);
  return names_[region.index()];
}

ValueId Scopes::find_local(RegionId region, std::string_view name) { return names_in(region).find(name); }

ValueId Scopes::find(RegionId region, std::string_view name) {
  for (; region; region = graph_[region].parent) {
    if (const ValueId value = find_local(region, name)) return value;
  }
  return {};
}

void Scopes::connect_later(NodeId user, size_t position, std::string_view name) {
  operands_.push_back({.user = user, .position = static_cast<uint32_t>(position), .name = name});
}

void Scopes::pin_later(RegionId region, std::string_view name) { pins_.push_back({.region = region, .name = name}); }

void Scopes::resolve() {
  for (const auto& [user, position, name] : operands_) {
    const ValueId value = find(graph_[user].region, name);
    if (!value && graph_[user].is_sink()) throw Malformed(fmt::format("nothing defines the output {:?}", name));
    if (!value) throw Malformed(fmt::format("nothing defines {:?}, which {} reads", name, describe(graph_, user)));
    graph_.set_operand(user, position, value);
  }
  for (const auto& [region, name] : pins_) {
    if (const ValueId value = find(region, name)) graph_[value].pinned = true;
  }
}

}  // namespace regraft::engine::onnx
