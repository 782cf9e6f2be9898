#include "engine/author/test_runner.hpp"

#include <fmt/format.h>

#include <regraft/error.hpp>

#include "engine/author/explain.hpp"
#include "engine/author/graph_comparison.hpp"
#include "engine/author/test_text.hpp"
#include "engine/native/registry.hpp"
#include "engine/rewrite/driver.hpp"

namespace regraft::engine {
namespace {

std::string why_idle(Graph& graph, const Program& program, const PatternBook& book, const Rule& rule) {
  const std::vector<Miss> misses = explain(graph, program, book, {rule}).misses;
  if (misses.empty()) return fmt::format("{} did not fire: no node has the operator that it begins with", rule.name);
  return fmt::format("{} did not fire\n{}", rule.name, misses.front().reason.rendered);
}

}  // namespace

Graph build_graph(const Program& program, const RuleTest& test, const GraphLiteral& literal) {
  Graph graph(program.dialect);
  std::optional<int> opset = test.opset ? test.opset : program.newest_opset;
  if (test.rule->upgrade > 0 && &literal == test.expected.get()) opset = test.rule->upgrade;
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

TestOutcome run_test(const Program& program, const PatternBook& book, const RuleTest& test) {
  TestOutcome outcome;
  std::vector<std::string> actual;
  try {
    Graph graph = build_graph(program, test, *test.given);
    Driver driver(graph, program, book);
    const Phase phase{Automaton(book, {&test.rule, 1})};
    if (test.rule->upgrade > 0 && test.expected != nullptr) {
      driver.lift(std::array{Upgrade{test.rule->upgrade, phase, Automaton(book, {})}});
    } else {
      driver.run(phase);
    }
    outcome.has_fired = !driver.finish().firings.empty();
    if (!outcome.has_fired)
      return test.expected != nullptr ? TestOutcome{why_idle(graph, program, book, *test.rule)} : outcome;

    actual = test_lines(driver.inference());
    Graph expected = build_graph(program, test, test.expected != nullptr ? *test.expected : *test.given);
    const Driver idle(expected, program, book);
    if (test.expected != nullptr && have_same_structure(driver.inference(), idle.inference())) return outcome;
    outcome.failure = fmt::format(
        "{} {}\n{}", test.rule->name,
        test.expected != nullptr ? "left another graph (- expected, + actual)" : "fired (- given, + actual)",
        line_diff(test_lines(idle.inference()), actual));
    outcome.failure->pop_back();
  } catch (const Error& error) {
    outcome.failure = error.what();
  }
  if (test.expected != nullptr) outcome.actual = std::move(actual);
  return outcome;
}

std::string updated_text(std::span<const RuleTest> tests, std::span<const TestOutcome> outcomes) {
  const std::string& original = tests.front().origin.source->text;
  const std::string newline = original.find("\r\n") == std::string::npos ? "\n" : "\r\n";
  std::string text = original;
  for (size_t position = tests.size(); position-- > 0;) {
    const std::vector<std::string>& lines = outcomes[position].actual;
    if (lines.empty()) continue;
    const std::string_view span = tests[position].expected_span;
    text.replace(span.data() - original.data(), span.size(),
                 lines.size() == 1 ? fmt::format("{{ {} }}", lines.front())
                                   : fmt::format("{{{0}    {1}{0}  }}", newline, fmt::join(lines, newline + "    ")));
  }
  return text;
}

}  // namespace regraft::engine
