#include "engine/infer/inference.hpp"

#include <algorithm>

#include "engine/infer/deduction.hpp"

namespace regraft::engine {
namespace {

void give_symbols(ValueId value, TensorType& type) {
  for (size_t axis = 0; type.shape && axis < type.shape->size(); ++axis) {
    Dim& size = (*type.shape)[axis];
    // Where a formula gives less than zero the model fails, so there it may give anything.
    if (!size.is_static() && size.bounds().low < 0) size = maximum(size, 0);
    if (size.is_unknown() || size.bounds().low < 0) size = Dim::fresh((uint64_t{value.index()} << 32U) | axis);
  }
}

}  // namespace

bool differ(const ValueFacts& a, const ValueFacts& b) {
  return a.type != b.type || !a.constant != !b.constant || a.elements != b.elements;
}

Inference::Inference(Graph& graph, const Program& program, const InputSizes& sizes)
    : graph_(graph),
      program_(program),
      known_(graph),
      has_new_input_shapes_(!sizes.shapes.empty()),
      are_stated_shapes_stale_(fix_input_shapes(graph, sizes.shapes)),
      symbols_(assumed_symbols(graph, sizes.assumptions)) {
  for (const ValueId value : graph.value_ids()) {
    if (graph[value].alive && !graph[value].producer) {
      infer(value);
    } else {
      forget(value);
    }
  }
}

const Declaration* Inference::declaration_of(const Operator& op) const {
  if (op.domain.empty() && op.version > program_.newest_opset.value_or(op.version)) return nullptr;
  const auto found = program_.operators.find(qualified_name(op));
  return found == program_.operators.end() || found->second.domain != op.domain ? nullptr
                                                                                : found->second.at_version(op.version);
}

bool Inference::recognize(NodeId node) {
  const OperatorId op = graph_[node].op;
  if (op.index() >= by_operator_.size()) by_operator_.resize(op.index() + 1);
  if (!by_operator_[op.index()]) by_operator_[op.index()] = declaration_of(graph_[op]);
  const Declaration* found = *by_operator_[op.index()];
  if (node.index() >= declarations_.size()) declarations_.resize(node.index() + 1);
  declarations_[node.index()] = found != nullptr && fits(graph_, node, *found) ? found : nullptr;
  return declaration(node) != nullptr;
}

TensorType Inference::trusted_type(const Value& value) const {
  const bool is_input = value.kind == ValueKind::input;
  const bool is_main = value.region == graph_.main();
  // A function serves all its callers, whatever their types.
  if (graph_.root_of(value.region) != graph_.main()) return {};
  if (are_stated_shapes_stale_ && !(is_input && is_main)) return {value.stated.element};
  TensorType type = value.stated;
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
  if (own.kind == ValueKind::constant) return known_.set(value, {type_of(own.data), own.data});
  ValueFacts facts{trusted_type(own)};
  give_symbols(value, facts.type);
  known_.set(value, std::move(facts));
}

bool Inference::infer(NodeId node, const std::function<void(ValueId)>& changed) {
  const IdRange<ValueId> results = graph_[node].results;
  auto deduced = declaration(node) != nullptr ? deduce(known_, view(node), results.size()) : std::nullopt;
  for (size_t position = 0; position < results.size(); ++position) {
    const ValueId value = results[position];
    ValueFacts facts;
    if (declaration(node) == nullptr) facts.type = trusted_type(graph_[value]);
    if (deduced && position < deduced->size()) facts = std::move((*deduced)[position]);
    if (facts.type.element == ElementType::unknown) facts.type.element = trusted_type(graph_[value]).element;
    give_symbols(value, facts.type);
    if (changed && !differ(known_[value], facts)) continue;
    known_.set(value, std::move(facts));
    if (changed) changed(value);
  }
  return deduced.has_value();
}

void Inference::state_types() {
  for (const ValueId id : graph_.value_ids()) {
    Value& value = graph_[id];
    if (!value.alive || (value.kind == ValueKind::input && value.region == graph_.main())) continue;
    const bool is_stated_by_file = value.producer && declaration(value.producer) == nullptr;
    if (value.kind == ValueKind::input || value.sink_use_count > 0 || is_stated_by_file) {
      state_interface_type(id);
    } else {
      value.stated = known_[id].type;
    }
  }
}

/// What the file says stays, but for what new input shapes change.
void Inference::state_interface_type(ValueId id) {
  TensorType& stated = graph_[id].stated;
  const TensorType& inferred = known_[id].type;
  if (stated.element == ElementType::unknown && graph_[id].kind != ValueKind::input) stated = inferred;
  if (!has_new_input_shapes_ || !stated.shape) return;
  const bool has_same_rank = inferred.shape && inferred.shape->size() == stated.shape->size();
  for (size_t axis = 0; axis < stated.shape->size(); ++axis) {
    Dim& size = (*stated.shape)[axis];
    if (are_stated_shapes_stale_ && size.is_static()) size = Dim();
    if (has_same_rank && (*inferred.shape)[axis].is_static()) size = (*inferred.shape)[axis];
  }
}

}  // namespace regraft::engine
