#include <fmt/format.h>

#include <algorithm>

#include "engine/api/handles.hpp"
#include "engine/api/literals.hpp"
#include "engine/graph/order.hpp"

namespace regraft {
namespace {

using detail::Handles;
using engine::NodeId;
using engine::RegionId;

engine::ValueId present_id(const ValueRef& value) {
  if (!value) throw Error("an omitted operand has no value");
  return Handles::id_of(value);
}

const engine::Value& value_of(const ValueRef& value) {
  const engine::ValueId id = present_id(value);
  return Handles::state_of(value)->graph[id];
}

Size to_size(const engine::Dim& dim) {
  if (dim.is_static()) return dim.value();
  return dim.name().empty() ? Size() : Size(std::string(dim.name()));
}

}  // namespace

std::string ValueRef::name() const { return std::string(state_->graph[value_of(*this).name]); }

ValueType ValueRef::type() const {
  const engine::ValueId id = present_id(*this);
  const engine::TensorType own = evident_type(state_->graph, id);
  ValueType type(own.element == engine::ElementType::unknown ? "" : std::string(traits(own.element).name));
  if (own.shape) std::ranges::transform(*own.shape, std::back_inserter(type.shape.emplace()), to_size);
  return type;
}

std::optional<Tensor> ValueRef::constant() const {
  const engine::Value& value = value_of(*this);
  return value.kind == engine::ValueKind::constant && value.data ? std::optional(to_public(state_->graph[value.data]))
                                                                 : std::nullopt;
}

std::optional<NodeRef> ValueRef::producer() const {
  const NodeId producer = value_of(*this).producer;
  return producer ? std::optional(Handles::make<NodeRef>(state_, producer)) : std::nullopt;
}

std::vector<NodeRef> ValueRef::readers() const {
  std::vector<NodeId> readers;
  readers.reserve(value_of(*this).use_count);
  state_->graph.for_each_user(Handles::id_of(*this), [&](NodeId user) {
    if (!state_->graph[user].is_sink()) readers.push_back(user);
  });
  std::ranges::sort(readers);
  readers.erase(std::ranges::unique(readers).begin(), readers.end());
  return Handles::make_all<NodeRef>(state_, readers);
}

std::string NodeRef::op() const { return qualified_name(state_->graph[state_->graph[NodeId(index_)].op]); }
int NodeRef::version() const { return state_->graph[state_->graph[NodeId(index_)].op].version; }
std::string NodeRef::name() const { return std::string(state_->graph.name_of(NodeId(index_))); }

std::vector<ValueRef> NodeRef::operands() const {
  return Handles::make_all<ValueRef>(state_, state_->graph.operands(NodeId(index_)));
}

std::vector<ValueRef> NodeRef::results() const {
  return Handles::make_all<ValueRef>(state_, state_->graph[NodeId(index_)].results);
}

ValueRef NodeRef::result(size_t position) const {
  const auto results = state_->graph[NodeId(index_)].results;
  if (position >= results.size()) {
    throw Error(fmt::format("{} has no result {}", describe(state_->graph, NodeId(index_)), position));
  }
  return Handles::make<ValueRef>(state_, results[position]);
}

std::map<std::string, Literal> NodeRef::attributes() const {
  std::map<std::string, Literal> attributes;
  for (const engine::Attribute& attribute : state_->graph.attributes_of(NodeId(index_))) {
    if (std::ranges::any_of(attribute.value.items(), &engine::Datum::is<RegionId>)) continue;
    attributes.emplace(attribute.name, to_public(attribute.value));
  }
  return attributes;
}

std::multimap<std::string, GraphRef> NodeRef::bodies() const {
  std::multimap<std::string, GraphRef> bodies;
  for (const engine::Attribute& attribute : state_->graph.attributes_of(NodeId(index_))) {
    for (const engine::Datum& item : attribute.value.items()) {
      if (item.is<RegionId>()) bodies.emplace(attribute.name, Handles::make<GraphRef>(state_, item.as<RegionId>()));
    }
  }
  return bodies;
}

GraphRef::GraphRef(const Model& model)
    : GraphRef(Handles::make<GraphRef>(model.state_.get(), model.state_->graph.main())) {}

std::vector<ValueRef> GraphRef::inputs() const {
  std::vector<engine::ValueId> inputs = state_->graph[RegionId(index_)].inputs;
  std::erase_if(inputs, [&](engine::ValueId input) { return !state_->graph[input].alive; });
  return Handles::make_all<ValueRef>(state_, inputs);
}

std::vector<ValueRef> GraphRef::outputs() const {
  return Handles::make_all<ValueRef>(state_, state_->graph.outputs(RegionId(index_)));
}

std::vector<NodeRef> GraphRef::nodes() const {
  return Handles::make_all<NodeRef>(state_, schedule(state_->graph, RegionId(index_)));
}

}  // namespace regraft
