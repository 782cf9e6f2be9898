#include "engine/rewrite/drafts.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>

#include "engine/graph/opsets.hpp"
#include "engine/infer/deduction.hpp"
#include "engine/language/arithmetic.hpp"
#include "engine/language/conversion.hpp"
#include "engine/native/registry.hpp"
#include "engine/rewrite/spelling.hpp"

namespace regraft::engine {

void Drafts::let_go() {
  for (const NodeId node : nodes_) {
    if (graph_[node].alive) continue;
    graph_.discard(node);
    for (const ValueId result : graph_[node].results) inference_.forget(result);
  }
  for (const ValueId value : constants_) {
    if (graph_[value].alive) continue;
    graph_.remove_constant(value);
    inference_.forget(value);
  }
  nodes_.clear();
  constants_.clear();
}

Operator Drafts::operator_for(const NodeRequest& request) const {
  if (request.model) {
    require(static_cast<bool>(graph_[request.model].producer), "no node makes this value");
    return graph_[graph_[graph_[request.model].producer].op];
  }
  const OperatorFamily& family = *request.family;
  const auto imported = find_opset(graph_[graph_.root_of(region_)].opsets, family.domain);
  // A function's nodes must mean the same in the model's opset as in its own, and a new one might not.
  require(opset_ > 0 || !imported ||
              imported == find_opset(graph_[graph_.main()].opsets, family.domain).value_or(*imported),
          "the function's opset is not the model's");
  return {family.domain, family.name, imported.value_or(std::max(family.declarations.back().versions.since, 1))};
}

List Drafts::build_node(const NodeRequest& request) {
  Operator op = operator_for(request);
  if (opset_ > 0 && op.domain.empty()) op.version = opset_;
  const Declaration* declaration = inference_.declaration_of(op);
  require(declaration != nullptr, "the model's opset lacks an operator");
  Spelling spelling = spell(inference_.known(), request, *declaration, op.version);
  for (Attribute& attribute : spelling.attributes) attribute.name = graph_.intern(attribute.name);
  const std::vector<ValueId> operands = operands_for(*declaration, spelling.operands);

  size_t count = request.result_count.value_or(0);
  if (!request.result_count || (count > 1 && !is_filling_)) {
    const NodeId trial = add(op, operands, 0, spelling.attributes);
    const size_t declared =
        deduce(inference_.known(), inference_.view(trial), std::nullopt).value_or(std::vector<ValueFacts>()).size();
    require(declared == 0 || count <= declared, "an operator has fewer results than it must replace");
    count = request.result_count.value_or(declared);
  }
  require(count > 0, "the number of a node's results is unknown");
  const NodeId node = add(op, operands, count, std::move(spelling.attributes));
  for (const Attribute& inherited : spelling.inherited) {
    const Datum own = inference_.view(node).attribute(inherited.name);
    if (own == inherited.value || agree(inference_.known(), own, inherited.value)) continue;
    NodeRequest spelled_out = request;
    spelled_out.attributes.emplace_back(List{std::string(inherited.name), inherited.value});
    return build_node(spelled_out);
  }
  if (request.model) graph_[node].extra = graph_[graph_[request.model].producer].extra;
  for (const Attribute& implied : spelling.implied) {
    require(agree(inference_.known(), implied.value, inference_.view(node).attribute(implied.name)),
            "this version of an operator lacks an attribute");
  }
  require(inference_.infer(node) || is_filling_, "a node breaks the conditions of its declaration");
  if (is_filling_) attach({.nodes = {node}});
  return List(graph_[node].results.begin(), graph_[node].results.end());
}

NodeId Drafts::add(const Operator& op, std::span<const ValueId> operands, size_t result_count, Attributes attributes) {
  const NodeId node = graph_.add_draft(region_, graph_.intern(op), operands, result_count, std::move(attributes));
  nodes_.push_back(node);
  require(inference_.recognize(node), "a node lacks a part, or has one that its version lacks");
  return node;
}

std::vector<ValueId> Drafts::operands_for(const Declaration& declaration, const List& given) {
  const auto literal_type = [&](size_t position) {
    const OperandDeclaration* declared = declaration.operand(position);
    return declared != nullptr ? declared->literal_type : ElementType::unknown;
  };
  std::optional<ElementType> shared_type;
  for (size_t position = 0; position < given.size() && !shared_type; ++position) {
    if (is_tensor(given[position]) && literal_type(position) == ElementType::unknown)
      shared_type = inference_.known().element_type(given[position]);
  }
  std::vector<ValueId> operands(given.size());
  for (size_t position = 0; position < given.size(); ++position) {
    if (given[position].is<None>()) continue;
    const bool shares_type =
        !is_tensor(given[position]) && literal_type(position) == ElementType::unknown && shared_type;
    require(!shares_type || *shared_type != ElementType::unknown, "the type of a constant is unknown");
    operands[position] = value_of(given[position], shares_type ? *shared_type : literal_type(position));
  }
  return operands;
}

ValueId Drafts::value_of(const Datum& datum, ElementType literal_type) {
  if (const auto* value = datum.get_if<ValueId>()) return *value;
  Tensor contents = datum.is<Tensor>() ? datum.as<Tensor>() : make_tensor(datum, literal_type);
  require(static_cast<bool>(contents), "a constant is unknown");
  return constant(std::move(contents), region_);
}

ValueId Drafts::constant(Tensor contents, RegionId region) {
  const ValueId value = constants_.emplace_back(graph_.add_draft(region, std::move(contents)));
  inference_.infer(value);
  if (is_filling_) graph_.attach(value);
  return value;
}

List Drafts::inline_body(RegionId body) {
  require(graph_[body].inputs.empty() && graph_[body].parent == region_, "this body cannot be inlined here");
  // Such a name may be taken outside.
  const auto is_pinned = [&](ValueId value) { return graph_[value].pinned; };
  const auto has_pinned = [&](NodeId node) { return std::ranges::any_of(graph_[node].results, is_pinned); };
  require(std::ranges::none_of(graph_[body].stored, is_pinned) && std::ranges::none_of(graph_[body].nodes, has_pinned),
          "a value of this body cannot be renamed");
  if (std::ranges::count(inlined_, body) == 0) inlined_.push_back(body);
  const std::vector<ValueId> outputs = graph_.outputs(body);
  return List(outputs.begin(), outputs.end());
}

RegionId Drafts::build_body(const GraphLiteral& literal, std::span<const TensorType> input_types,
                            const std::function<Datum(const List&)>& outputs) {
  const RegionId body = graph_.add_region(region_);
  fill(body, literal, input_types, outputs);
  return body;
}

void Drafts::fill(RegionId region, const GraphLiteral& literal, std::span<const TensorType> input_types,
                  const std::function<Datum(const List&)>& outputs) {
  const auto is_negative = [](const Dim& size) { return size.is_static() && size.value() < 0; };
  for (const TensorType& type : input_types)
    require(!type.shape || std::ranges::none_of(*type.shape, is_negative), "an input has a negative size");
  const RegionId outer = std::exchange(region_, region);
  const bool was_filling = std::exchange(is_filling_, true);
  List inputs;
  for (const TensorType& type : input_types) {
    const ValueId input = graph_.add_input(region);
    graph_[input].name = graph_.store(literal.inputs[inputs.size()].name);
    graph_[input].stated = graph_.store(type);
    inference_.infer(input);
    inputs.emplace_back(input);
  }
  const Datum made = outputs(inputs);
  std::vector<ValueId> values;
  for (const Datum& output : made.items()) values.push_back(value_of(output));
  graph_.set_outputs(region, values);
  is_filling_ = was_filling;
  region_ = outer;
}

Needs Drafts::needs_of(std::span<const ValueId> values) const {
  if (empty()) return {.live = {values.begin(), values.end()}};
  Needs needs;
  boost::unordered_flat_set<NodeId> seen;
  Few<ValueId, 8> pending(values.begin(), values.end());
  while (!pending.empty()) {
    const ValueId value = pending.back();
    pending.pop_back();
    const NodeId producer = value ? graph_[value].producer : NodeId();
    if (value && (graph_[value].alive || !producer)) {
      (graph_[value].alive ? needs.live : needs.constants).push_back(value);
    } else if (producer && seen.insert(producer).second) {
      needs.nodes.push_back(producer);
      for (const UseId use : graph_[producer].operands) pending.push_back(graph_[use].value);
    }
  }
  // A draft is younger than all that it reads.
  std::ranges::sort(needs.nodes);
  std::ranges::sort(needs.constants);
  needs.constants.erase(std::ranges::unique(needs.constants).begin(), needs.constants.end());
  return needs;
}

void Drafts::attach(const Needs& needs) {
  for (const ValueId value : needs.constants) graph_.attach(value);
  for (const NodeId node : needs.nodes) {
    graph_.attach(node);
    const Operator& op = graph_[graph_[node].op];
    std::vector<OpsetImport>& opsets = graph_[graph_.root_of(graph_[node].region)].opsets;
    if (!op.domain.empty() && !find_opset(opsets, op.domain)) opsets.push_back({op.domain, op.version});
  }
}

}  // namespace regraft::engine
