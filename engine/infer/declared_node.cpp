#include "engine/infer/declared_node.hpp"

#include <algorithm>

#include "engine/language/conversion.hpp"
#include "engine/language/evaluator.hpp"
#include "engine/native/registry.hpp"

namespace regraft::engine {

bool fits(const Graph& graph, NodeId node, const Declaration& declaration, bool trusts_unknown) {
  const Node& own = graph[node];
  const int version = graph[own.op].version;
  for (size_t position = 0; position < std::max(own.operands.size(), declaration.operands.size()); ++position) {
    const OperandDeclaration* operand = declaration.operand(position);
    const bool exists = operand != nullptr && operand->versions.contain(version);
    if (graph.operand(node, position) ? !exists : exists && operand->arity == Arity::required) return false;
  }
  const auto is_declared = [&](const Attribute& attribute) {
    const AttributeDeclaration* declared = declaration.attribute(attribute.name);
    if (declared == nullptr || !declared->versions.contain(version)) return false;
    if (trusts_unknown && attribute.value.is<Unknown>()) return true;
    return conforms(attribute.value, declared->sort) &&
           (!declared->is_fixed ||
            conformed(attribute.value, declared->sort) == conformed(declared->fallback.literal, declared->sort));
  };
  const auto is_missing = [&](const AttributeDeclaration& declared) {
    return (declared.is_required || declared.is_fixed) && declared.versions.contain(version) &&
           graph.attribute(node, declared.name) == nullptr;
  };
  return (!own.attributes || std::ranges::all_of(graph[own.attributes], is_declared)) &&
         std::ranges::none_of(declaration.attributes, is_missing);
}

Datum DeclaredNode::operand(size_t position) const {
  if (const ValueId value = known_.graph().operand(id_, position)) return value;
  const OperandDeclaration* declared = declaration_.operand(position);
  if (declared == nullptr || !declared->twin || declared->versions.contain(version())) return None();
  Datum numbers = attribute(declaration_.attributes[*declared->twin]);
  if (numbers.is<None>() || numbers.is<Unknown>() || numbers.is<Tensor>()) return numbers;
  const bool takes_first_type = declared->literal_type == ElementType::unknown && position > 0;
  try {
    return make_tensor(numbers, takes_first_type ? known_.element_type(operand(0)) : declared->literal_type);
  } catch (const Declined&) {
    return Unknown();
  }
}

List DeclaredNode::operands_from(size_t position) const {
  List operands;
  operands.reserve(node_.operands.size());
  for (; position < node_.operands.size() || (position < declaration_.operands.size() && !operand(position).is<None>());
       ++position) {
    operands.push_back(operand(position));
  }
  return operands;
}

Datum DeclaredNode::attribute(const AttributeDeclaration& attribute) const {
  const Attribute* own = given(attribute.name);
  if (own == nullptr) return default_of(attribute);
  return own->value.is<Unknown>() ? own->value : conformed(own->value, attribute.sort);
}

Datum DeclaredNode::attribute(std::string_view name) const {
  const AttributeDeclaration* declared = declaration_.attribute(name);
  if (declared == nullptr) return None();
  const ValueId twin = declared->twin ? known_.graph().operand(id_, *declared->twin) : ValueId();
  if (!twin) return attribute(*declared);
  try {
    return convert(known_, twin, declared->sort);
  } catch (const Declined&) {
    return Unknown();
  }
}

Datum DeclaredNode::default_of(const AttributeDeclaration& attribute) const {
  if (attribute.fallback.form == Expression::Form::literal) return attribute.fallback.literal;
  Frame operands = frame();
  const Datum value = Evaluator(known_, version()).evaluate(attribute.fallback, operands).value_or(Unknown());
  return conforms(value, attribute.sort) ? conformed(value, attribute.sort) : value;
}

Frame DeclaredNode::frame() const {
  Frame slots(declaration_.formulas->frame_size);
  for (size_t position = 0; position < declaration_.operands.size(); ++position) {
    const OperandDeclaration& declared = declaration_.operands[position];
    // A default that asks for the operand that it stands for would never end.
    if (declared.twin && declaration_.attributes[*declared.twin].fallback.form != Expression::Form::literal &&
        !declared.versions.contain(version()) && given(declared.name) == nullptr) {
      slots[position] = Unknown();
    } else {
      slots[position] = declared.arity == Arity::variadic ? Datum(operands_from(position)) : operand(position);
    }
  }
  return slots;
}

}  // namespace regraft::engine
