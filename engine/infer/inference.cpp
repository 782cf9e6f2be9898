#include "engine/infer/inference.hpp"

#include <algorithm>

#include "engine/graph/order.hpp"
#include "engine/infer/deduction.hpp"

namespace regraft::engine {
namespace {

/// Returns whether it gave any.
bool give_symbols(ValueId value, TensorType& type) {
  bool has_given = false;
  for (size_t axis = 0; type.shape && axis < type.shape->size(); ++axis) {
    Dim& size = (*type.shape)[axis];
    // Where a formula gives less than zero the model fails, so there it may give anything.
    if (!size.is_static() && size.bounds().low < 0) size = maximum(size, 0);
    if (!size.is_unknown() && size.bounds().low >= 0) continue;
    size = Dim::fresh((uint64_t{value.index()} << 32U) | axis);
    has_given = true;
  }
  return has_given;
}

/// Fixed sizes that a file states behind dynamic ones are often left over from before its inputs were made dynamic.
void doubt_fixed_sizes(const Knowledge& known, NodeId node, TensorType& stated) {
  const auto is_dynamic = [&](ValueId value) {
    return value && known[value].type.shape && !static_extents(known[value].type);
  };
  if (static_extents(stated) && std::ranges::any_of(known.graph().operands(node), is_dynamic)) {
    std::ranges::fill(*stated.shape, Dim());
  }
}

}  // namespace

Inference::Inference(Graph& graph, const Program& program, const InputSizes& sizes)
    : graph_(graph),
      program_(program),
      known_(graph),
      has_new_input_shapes_(!sizes.shapes.empty()),
      are_stated_shapes_stale_(fix_input_shapes(graph, sizes.shapes)),
      symbols_(assumed_symbols(graph, sizes.assumptions)) {
  for (const RegionId region : graph.region_ids()) {
    for (const auto* values : {&graph[region].inputs, &graph[region].stored}) {
      for (const ValueId value : *values) {
        if (graph[value].alive) infer(value);
      }
    }
  }
}

const Declaration* Inference::declaration_of(const Operator& op) const {
  if (op.domain.empty() && op.version > program_.newest_opset.value_or(op.version)) return nullptr;
  const auto found = program_.operators.find(qualified_name(op));
  return found == program_.operators.end() || found->second.domain != op.domain ? nullptr
                                                                                : found->second.at_version(op.version);
}

void Inference::infer_all() {
  declared_as_.resize(graph_.node_ids().size());
  number_nodes(graph_, [&](NodeId node) {
    // A node with a precedent fits its declaration as that one did.
    if (follow_precedent(node, {})) {
      declared_as_[node.index()] = graph_[node].op;
    } else {
      recognize(node);
      infer_anew(node, {});
    }
  });
}

bool Inference::recognize(NodeId node) {
  while (by_operator_.size() < graph_.operator_ids().size())
    by_operator_.push_back(declaration_of(graph_[OperatorId(by_operator_.size())]));
  if (node.index() >= declared_as_.size()) declared_as_.resize(node.index() + 1);
  const Declaration* found = by_operator_[graph_[node].op.index()];
  const bool is_declared = found != nullptr && fits(graph_, node, *found);
  declared_as_[node.index()] = is_declared ? graph_[node].op : OperatorId();
  return is_declared;
}

TensorType Inference::trusted_type(const Value& value) const {
  const bool is_input = value.kind == ValueKind::input;
  const bool is_main = value.region == graph_.main();
  // A function serves all its callers, whatever their types.
  if (graph_.root_of(value.region) != graph_.main()) return {};
  if (are_stated_shapes_stale_ && !(is_input && is_main)) return {graph_[value.stated].element};
  TensorType type = graph_[value.stated];
  limit_rank(type);
  for (Dim& size : type.shape ? *type.shape : std::span<Dim>()) {
    if (is_input && is_main) {
      if (const auto symbol = symbols_.find(size.name()); symbol != symbols_.end()) size = symbol->second;
    } else if (!size.is_static() || (is_input && !is_main)) {
      size = Dim();
    }
  }
  return type;
}

void Inference::infer(ValueId value) {
  const Value& own = graph_[value];
  if (own.kind == ValueKind::constant) return known_.set(value, {type_of(graph_[own.data]), graph_[own.data]});
  ValueFacts facts{trusted_type(own)};
  give_symbols(value, facts.type);
  known_.set(value, std::move(facts));
}

bool Inference::complete(ValueId result, ValueFacts& facts) const {
  const bool takes_stated = facts.type.element == ElementType::unknown && graph_[result].stated;
  if (takes_stated) facts.type.element = trusted_type(graph_[result]).element;
  return !give_symbols(result, facts.type) && !takes_stated;
}

bool Inference::infer(NodeId node, const Changed& changed) {
  return (declaration(node) != nullptr && follow_precedent(node, changed)) || infer_anew(node, changed);
}

bool Inference::follow_precedent(NodeId node, const Changed& changed) {
  const Precedents::Answer* answer = precedents_.find(known_, node);
  if (answer == nullptr) return false;
  const IdRange<ValueId> results = graph_[node].results;
  for (size_t position = 0; position < results.size(); ++position) {
    if (changed && !known_.differ(known_.id_of(results[position]), (*answer)[position])) continue;
    known_.set(results[position], (*answer)[position]);
    if (changed) changed(results[position]);
  }
  return true;
}

bool Inference::infer_anew(NodeId node, const Changed& changed) {
  const IdRange<ValueId> results = graph_[node].results;
  const bool is_declared = declaration(node) != nullptr;
  const size_t inspections = known_.inspections();
  auto deduced = is_declared ? deduce(known_, view(node), results.size()) : std::nullopt;
  bool is_general = deduced && known_.inspections() == inspections;
  for (size_t position = 0; position < results.size(); ++position) {
    const ValueId value = results[position];
    ValueFacts facts;
    if (!is_declared) {
      facts.type = trusted_type(graph_[value]);
      doubt_fixed_sizes(known_, node, facts.type);
    }
    if (deduced && position < deduced->size()) facts = std::move((*deduced)[position]);
    is_general = complete(value, facts) && is_general;
    if (changed && !differ(known_[value], facts)) {
      is_general = is_general && !facts.constant;
      continue;
    }
    known_.set(value, std::move(facts));
    if (changed) changed(value);
  }
  if (is_general) precedents_.add(known_, node);
  return deduced.has_value();
}

void Inference::state_types() {
  IdTable<FactsId, TypeId> types;
  for (const ValueId id : graph_.value_ids()) {
    Value& value = graph_[id];
    if (!value.alive || (value.kind == ValueKind::input && value.region == graph_.main())) continue;
    const bool is_stated_by_file = value.producer && declaration(value.producer) == nullptr;
    if (value.kind == ValueKind::input || value.sink_use_count > 0 || is_stated_by_file) {
      state_interface_type(id);
    } else {
      TypeId& type = types.grow_to(known_.id_of(id));
      if (!type) type = graph_.store(known_[id].type);
      value.stated = type;
    }
  }
}

/// What the file says stays, but for what new input shapes change.
void Inference::state_interface_type(ValueId id) {
  TensorType stated = graph_.stated_type(id);
  const TensorType& inferred = known_[id].type;
  if (stated.element == ElementType::unknown && graph_[id].kind != ValueKind::input) stated = inferred;
  const size_t rank = has_new_input_shapes_ && stated.shape ? stated.shape->size() : 0;
  const bool has_same_rank = inferred.shape && inferred.shape->size() == rank;
  for (size_t axis = 0; axis < rank; ++axis) {
    Dim& size = (*stated.shape)[axis];
    if (are_stated_shapes_stale_ && size.is_static()) size = Dim();
    if (has_same_rank && (*inferred.shape)[axis].is_static()) size = (*inferred.shape)[axis];
  }
  if (stated != graph_.stated_type(id)) graph_[id].stated = graph_.store(std::move(stated));
}

}  // namespace regraft::engine
