#include "engine/graph/graph.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace regraft::engine {

Graph::Graph(std::string_view dialect_name) {
  dialect = intern(dialect_name);
  add_region({});
}

const Attribute* Graph::attribute(NodeId node, std::string_view name) const {
  const Attributes& attributes = attributes_of(node);
  const auto found = std::ranges::find(attributes, name, &Attribute::name);
  return found == attributes.end() ? nullptr : &*found;
}

std::vector<ValueId> Graph::operands(NodeId node) const {
  std::vector<ValueId> values;
  values.reserve(nodes_[node].operands.size());
  for (const UseId use : nodes_[node].operands) values.push_back(uses_[use].value);
  return values;
}

std::vector<RegionId> Graph::bodies_among(const Attributes& attributes) {
  std::vector<RegionId> found;
  for (const Attribute& attribute : attributes) {
    for (const Datum& item : attribute.value.items()) {
      if (!item.is<RegionId>()) break;
      found.push_back(item.as<RegionId>());
    }
  }
  return found;
}

OperatorId Graph::intern(const Operator& op) {
  if (const auto found = operator_ids_.find(op); found != operator_ids_.end()) return found->second;
  const Operator own{intern(op.domain), intern(op.name), op.version};
  operator_counts_.push_back(0);
  return operator_ids_[own] = operators_.add(own);
}

RegionId Graph::add_region(RegionId parent) {
  const RegionId region = regions_.add({.parent = parent});
  regions_[region].sink = nodes_.add({.region = region});
  if (!parent) roots_.push_back(region);
  return region;
}

ValueId Graph::add_input(RegionId region) {
  return regions_[region].inputs.emplace_back(values_.add({.kind = ValueKind::input, .region = region}));
}

ValueId Graph::add_stored(RegionId region, Tensor data, ValueKind kind) {
  return regions_[region].stored.emplace_back(
      values_.add({.kind = kind, .region = region, .data = store(std::move(data))}));
}

NodeId Graph::add_node(RegionId region, OperatorId op, std::span<const ValueId> operands, size_t result_count,
                       Attributes attributes) {
  const NodeId node = add_draft(region, op, operands, result_count, std::move(attributes));
  attach(node);
  return node;
}

NodeId Graph::add_draft(RegionId region, OperatorId op, std::span<const ValueId> operands, size_t result_count,
                        Attributes attributes) {
  const NodeId node =
      nodes_.add({.op = op,
                  .region = region,
                  .operands = {uses_.size(), operands.size()},
                  .results = {values_.size(), result_count},
                  .alive = false,
                  .attributes = attributes.empty() ? AttributesId() : attributes_.add(std::move(attributes))});
  for (const ValueId value : operands) uses_.add({.value = value, .user = node});
  for (size_t added = 0; added < result_count; ++added)
    values_.add({.alive = false, .region = region, .producer = node});
  return node;
}

ValueId Graph::add_draft(RegionId region, Tensor constant) {
  return values_.add(
      {.kind = ValueKind::constant, .alive = false, .region = region, .data = store(std::move(constant))});
}

void Graph::attach(NodeId draft) {
  Node& node = nodes_[draft];
  node.alive = true;
  ++operator_counts_[node.op.index()];
  for (const UseId use : node.operands) link(use, uses_[use].value);
  for (const ValueId result : node.results) values_[result].alive = true;
  for (const RegionId body : bodies(draft)) regions_[body].owner = draft;
  regions_[node.region].nodes.push_back(draft);
}

void Graph::attach(ValueId constant) {
  values_[constant].alive = true;
  regions_[values_[constant].region].stored.push_back(constant);
}

void Graph::set_operator(NodeId node, OperatorId op) {
  --operator_counts_[std::exchange(nodes_[node].op, op).index()];
  ++operator_counts_[op.index()];
}

void Graph::set_operand(NodeId node, size_t position, ValueId value) {
  const UseId use = nodes_[node].operands[position];
  unlink(use);
  link(use, value);
}

void Graph::set_outputs(RegionId region, std::span<const ValueId> outputs) {
  const NodeId sink = regions_[region].sink;
  for (const UseId use : nodes_[sink].operands) unlink(use);
  nodes_[sink].operands = {uses_.size(), outputs.size()};
  for (const ValueId value : outputs) link(uses_.add({.user = sink}), value);
}

void Graph::replace_uses(ValueId old_value, ValueId new_value) {
  if (old_value == new_value) return;
  while (const UseId use = values_[old_value].first_use) {
    unlink(use);
    link(use, new_value);
  }
}

void Graph::remove_node(NodeId node, std::vector<ValueId>& released) {
  Node& removed = nodes_[node];
  for (const RegionId body : bodies(node)) {
    if (regions_[body].owner != node) continue;
    remove_node(regions_[body].sink, released);
    for (const NodeId inner : regions_[body].nodes) {
      if (nodes_[inner].alive) remove_node(inner, released);
    }
    for (const ValueId value : regions_[body].inputs) values_[value].alive = false;
    for (const ValueId value : regions_[body].stored) remove_constant(value);
  }
  for (const UseId use : removed.operands) {
    if (uses_[use].value) released.push_back(uses_[use].value);
    unlink(use);
  }
  for (const ValueId result : removed.results) values_[result].alive = false;
  if (removed.alive && !removed.is_sink()) --operator_counts_[removed.op.index()];
  removed.alive = false;
  discard(node);
}

void Graph::discard(NodeId draft) {
  if (const AttributesId id = std::exchange(nodes_[draft].attributes, {})) attributes_[id] = Attributes();
}

void Graph::remove_constant(ValueId value) {
  values_[value].alive = false;
  if (const TensorId id = std::exchange(values_[value].data, {})) tensors_[id] = {};
}

void Graph::hoist(RegionId body) {
  const RegionId outer = regions_[body].parent;
  for (const NodeId node : std::exchange(regions_[body].nodes, {})) {
    nodes_[node].region = outer;
    for (const ValueId result : nodes_[node].results) values_[result].region = outer;
    for (const RegionId inner : bodies(node)) regions_[inner].parent = outer;
    regions_[outer].nodes.push_back(node);
  }
  for (const ValueId value : std::exchange(regions_[body].stored, {})) {
    values_[value].region = outer;
    regions_[outer].stored.push_back(value);
  }
}

inline void Graph::link(UseId use, ValueId value) {
  if (!value) return;
  Use& own = uses_[use];
  Value& used = values_[value];
  own.value = value;
  own.next = std::exchange(used.first_use, use);
  if (own.next) uses_[own.next].previous = use;
  ++used.use_count;
  if (nodes_[own.user].is_sink()) ++used.sink_use_count;
}

inline void Graph::unlink(UseId use) {
  Use& own = uses_[use];
  if (!own.value) return;
  Value& used = values_[own.value];
  (own.previous ? uses_[own.previous].next : used.first_use) = own.next;
  if (own.next) uses_[own.next].previous = own.previous;
  --used.use_count;
  if (used.sink_use_count > 0 && nodes_[own.user].is_sink()) --used.sink_use_count;
  own = {.user = own.user};
}

TensorType evident_type(const Graph& graph, ValueId value) {
  return graph[value].kind == ValueKind::constant ? type_of(graph.data_of(value)) : graph.stated_type(value);
}

std::string qualified_name(const Operator& op) {
  return op.domain.empty() ? std::string(op.name) : fmt::format("{}.{}", op.domain, op.name);
}

std::string describe(const Graph& graph, NodeId node) {
  const Node& described = graph[node];
  const std::string op = qualified_name(graph[described.op]);
  if (described.name) return fmt::format("{} node {:?}", op, graph[described.name]);
  if (described.results.empty() || !graph[described.results[0]].name) return fmt::format("a {} node", op);
  return fmt::format("the {} node that makes {:?}", op, graph.name_of(described.results[0]));
}

}  // namespace regraft::engine
