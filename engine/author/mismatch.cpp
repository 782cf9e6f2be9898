#include "engine/author/mismatch.hpp"

#include <fmt/format.h>

#include "engine/author/notation.hpp"

namespace regraft::engine {
namespace {

std::string undeclared_text(const Inference& inference, NodeId node) {
  const Graph& graph = inference.known().graph();
  const Operator& op = graph[graph[node].op];
  const std::string name = name_of(graph, node).text;
  const Declaration* declaration = inference.declaration_of(op);
  if (declaration == nullptr) return fmt::format("{} has no declaration for opset {}", name, op.version);
  for (const Attribute& attribute : graph.attributes_of(node)) {
    if (declaration->attribute(attribute.name) == nullptr)
      return fmt::format("{} has the undeclared attribute `{}`", name, name_text(attribute.name));
  }
  return fmt::format("{} does not fit its declaration for opset {}", name, op.version);
}

std::string other_operator_text(const Inference& inference, const Datum& found) {
  const Graph& graph = inference.known().graph();
  const NodeId node = found.is<ValueId>() ? graph[found.as<ValueId>()].producer : NodeId();
  if (!node) return fmt::format("no node makes what stands here, {}", detailed_text(inference.known(), found));
  if (inference.declaration(node) == nullptr) return undeclared_text(inference, node);
  return fmt::format("the node here is {}", name_of(graph, node).text);
}

std::string excess_text(const Inference& inference, ValueId value, const Coverage& coverage) {
  const Knowledge& known = inference.known();
  const NodeId node = known.graph()[value].producer;
  const DeclaredNode view = inference.view(node);
  const auto [form, position] = *excess_of(known, view, value, coverage);
  const std::string name = name_of(known.graph(), node).text;
  switch (form) {
    case Excess::Form::matched_result:
      return fmt::format("this is result {} of {}, which the pattern does not name", position, name);
    case Excess::Form::read_result:
      return fmt::format("result {} of {} is read too, and the pattern does not name it", position, name);
    case Excess::Form::operand:
      return fmt::format("{} also has the operand `{}`, which the pattern does not list", name,
                         view.declaration().operand(position)->name);
    case Excess::Form::attribute: break;
  }
  const Attribute& attribute = view.given()[position];
  return fmt::format("`{}` is {} at {}, and the pattern does not bind it, forward it or waive it", attribute.name,
                     detailed_text(known, attribute.value), name);
}

}  // namespace

std::string mismatch_text(const TestTable& tests, const Inference& inference, const Check& check,
                          const Datum& subject) {
  const Knowledge& known = inference.known();
  const Test& test = tests[check.test];
  const Datum found = tests.follow(inference, test.path, subject);
  const NodeId reader =
      test.path == TestTable::kSubject ? NodeId() : tests.producer(inference, tests[test.path].parent, subject);
  const auto at = [&](NodeId node) { return node ? " at " + name_of(known.graph(), node).text : ""; };
  if (found.is<None>()) return "this operand is omitted" + at(reader);
  switch (test.form) {
    case Test::Form::is_constant: return fmt::format("{} is no constant{}", detailed_text(known, found), at(reader));
    case Test::Form::attribute:
      return fmt::format("`{}` is {}{}", test.name, detailed_text(known, tests.answer(inference, check.test, subject)),
                         at(tests.producer(inference, test.path, subject)));
    case Test::Form::is_covered: return excess_text(inference, found.as<ValueId>(), test.coverage);
    case Test::Form::is_among: return other_operator_text(inference, found);
    default: return fmt::format("this is {}{}", detailed_text(known, found), at(reader));
  }
}

std::string exposure_text(const Graph& graph, NodeId node, NodeId root, std::span<const NodeId> matched) {
  const std::string name = name_of(graph, node).text;
  if (graph[node].region != graph[root].region) return name + " lies outside the body that the root is in";
  NodeId outsider;
  for (const ValueId result : graph[node].results) {
    graph.for_each_user(result, [&](NodeId user) {
      if (!std::ranges::binary_search(matched, user)) outsider = std::min(outsider, user);
    });
  }
  if (!outsider) return fmt::format("an annotation names the result of {}, and it is not `shared`", name);
  if (graph[outsider].is_sink()) return fmt::format("{} also makes an output, and it is not `shared`", name);
  return fmt::format("{} is also read by {}, and it is not `shared`", name, name_of(graph, outsider).text);
}

}  // namespace regraft::engine
