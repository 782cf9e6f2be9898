#include "engine/author/test_runner.hpp"

#include <fmt/format.h>

#include <regraft/error.hpp>

#include "engine/author/graph_comparison.hpp"
#include "engine/formats/text/text.hpp"
#include "engine/native/registry.hpp"
#include "engine/rewrite/driver.hpp"

namespace regraft::engine {

Graph build_graph(const Program& program, const RuleTest& test, const GraphLiteral& literal) {
  Graph graph(program.dialect);
  const std::optional<int> opset = test.opset ? test.opset : program.newest_opset;
  if (opset) graph[graph.main()].opsets.push_back({"", *opset});
  Inference inference(graph, program);
  Drafts drafts(graph, inference);
  Evaluator evaluator(inference.known(), opset.value_or(0), nullptr, &drafts);
  Frame frame(test.frame_size);
  const auto checked = [&](std::optional<Datum> outcome) {
    if (!outcome) throw Declined(evaluator.failure());
    return *std::move(outcome);
  };
  try {
    std::vector<TensorType> types;
    types.reserve(literal.inputs.size());
    for (const auto& input : literal.inputs)
      types.push_back(inference.known().type(checked(evaluator.evaluate(input.type, frame))));
    drafts.fill(graph.main(), literal, types,
                [&](const List& inputs) { return checked(evaluator.run(literal, inputs, frame)); });
  } catch (const Declined& declined) {
    throw Error(fmt::format("the `{}` graph cannot be built: {}", &literal == test.given.get() ? "given" : "expect",
                            declined.what()));
  }
  return graph;
}

std::optional<std::string> run_test(const Program& program, const PatternBook& book, const RuleTest& test) try {
  Graph graph = build_graph(program, test, *test.given);
  Driver driver(graph, program, book);
  driver.run({Automaton(book, {&test.rule, 1})});
  const bool has_fired = !driver.finish().firings.empty();
  if (test.expected == nullptr) {
    return has_fired ? std::optional(fmt::format("{} fired, and left\n{}", test.rule->name, text::print(graph)))
                     : std::nullopt;
  }
  if (!has_fired) return fmt::format("{} did not fire on\n{}", test.rule->name, text::print(graph));

  Graph expected = build_graph(program, test, *test.expected);
  Driver idle(expected, program, book);
  if (have_same_structure(driver.inference(), idle.inference())) return std::nullopt;
  idle.finish();
  return fmt::format("expected\n{}but {} left\n{}", text::print(expected), test.rule->name, text::print(graph));
} catch (const Error& error) {
  return error.what();
}

}  // namespace regraft::engine
