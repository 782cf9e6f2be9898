#include "engine/match/automaton.hpp"

#include <fmt/format.h>

#include "engine/api/programs.hpp"
#include "engine/author/test_runner.hpp"
#include "tests/unit/property.hpp"

namespace regraft::engine {
namespace {

constexpr std::string_view kDialect = R"(
dialect toy
trait unary
op Flip(x) {mode: int = 0} is unary -> x
op Turn(x) {mode: int = 1} is unary -> x
op Plus(a, b) is commutative -> a
op Pick(a, b?) {mode: int = 0} -> a
pattern Either(x) {
  | Flip(x) {..}
  | Plus(x, const _c)
}
)";

std::string choose(const std::vector<std::string>& texts) { return one_of(texts); }

std::string random_pattern(int depth) {
  const auto operand = [&] {
    return depth > 0 && below(2) == 0 ? random_pattern(depth - 1)
                                      : choose({"_", "x", "const c", "1", "2", "0.1", "[1]"});
  };
  const std::string attributes = choose({"", "", " {mode: 0}", " {mode: 1}", " {mode}", " {..}"});
  switch (below(4)) {
    case 0: return fmt::format("{}({}){}", choose({"Flip", "Turn", "Flip | Turn", "unary"}), operand(), attributes);
    case 1: return fmt::format("{}({}, {})", choose({"Plus", "Plus | Pick"}), operand(), operand());
    case 2: return fmt::format("Pick({}{}){}", operand(), choose({"", ", _?", ", _"}), attributes);
    default: return fmt::format("Either({})", operand());
  }
}

std::string random_graph(int depth) {
  if (depth == 0)
    return choose({"x", "y", "tensor(f32, 1)", "tensor(f32, 2)", "tensor(f16, 0.1)", "tensor(f8e5m2, 0.1)",
                   "tensor(i8, 2)", "tensor(f32[1], 1)"});
  const auto operand = [&] { return random_graph(below(3) == 0 ? 0 : depth - 1); };
  const std::string attributes = choose({"", " {mode: 0}", " {mode: 1}"});
  switch (below(4)) {
    case 0: return fmt::format("{}({}){}", choose({"Flip", "Turn", "Pick"}), operand(), attributes);
    case 1: return fmt::format("Pick({}, {}){}", operand(), operand(), attributes);
    default: return fmt::format("Plus({}, {})", operand(), operand());
  }
}

struct Agreement {
  size_t candidates = 0;
  size_t differences = 0;
};

/// Holds all rules of a text, and the built-in ones of its dialect, against every node of its tests' graphs.
Agreement compare_matchers(const std::string& text) {
  LoadRequest request{.tests = syntax::Tests::parse};
  request.files.push_back({"test.rules", text});
  const auto program = load_with_built_in(std::move(request));
  const PatternBook book(*program);
  std::vector<const Rule*> rules;
  for (const Rule& rule : program->rules) rules.push_back(&rule);
  const Automaton automaton(book, rules);

  Agreement agreement;
  for (const RuleTest& test : program->tests) {
    Graph graph = build_graph(*program, test, *test.given);
    Inference inference(graph, *program);
    Automaton::Scratch scratch;
    inference.infer_all();
    for (const NodeId node : graph[graph.main()].nodes) {
      const std::vector<Candidate> naive = automaton.naive_candidates(inference, graph[node].results[0]);
      agreement.candidates += naive.size();
      agreement.differences +=
          std::ranges::equal(automaton.candidates(inference, graph[node].results[0], scratch), naive) ? 0 : 1;
    }
  }
  return agreement;
}

TEST_CASE("the automaton finds what the naive matcher finds, for random rules on random graphs") {
  size_t candidates = 0;
  check_property(60, [&] {
    std::string text(kDialect);
    for (int rule = 0; rule < 12; ++rule)
      text += fmt::format("rule r{} {{ root = {} => root }}\n", rule, random_pattern(2));
    for (int test = 0; test < 4; ++test) {
      text += fmt::format("test \"\" keeps r0 {{ given (x: f32[], y: f32[]) {{ {} }} }}\n", random_graph(4));
    }
    const Agreement agreement = compare_matchers(text);
    candidates += agreement.candidates;
    RC_ASSERT(agreement.differences == size_t{0});
  });
  CHECK(candidates > 500);
}

TEST_CASE("and for the built-in rules, on the graphs of their tests") {
  std::string text;
  for (const BuiltInFile& file : built_in_files()) {
    if (file.path == "onnx/activations.rules") text = file.text;
  }
  const Agreement agreement = compare_matchers(text);
  CHECK(agreement.candidates > 20);
  CHECK(agreement.differences == 0);
}

}  // namespace
}  // namespace regraft::engine
