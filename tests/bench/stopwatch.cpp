// Times the parts of a run that the command does not tell apart, and prints seconds.
// usage: regraft_stopwatch rewrite MODEL RULES    Optimizer::run with only those rules
//        regraft_stopwatch match MODEL RULES      the automaton, then the naive matcher with an index by root operator
#include <fmt/format.h>

#include <chrono>
#include <regraft/optimizer.hpp>

#include "engine/api/formats.hpp"
#include "engine/api/programs.hpp"
#include "engine/match/automaton.hpp"
#include "engine/rewrite/editor.hpp"

namespace regraft::engine {
namespace {

double seconds_of(const auto& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void time_rewriting(const std::filesystem::path& path, const std::filesystem::path& rules) {
  Model model = Model::read(path);
  const Optimizer optimizer(model, {.rule_files = {rules}, .only_rule_files = true});
  fmt::print("{}\n", seconds_of([&] { optimizer.run(model); }));
}

void time_matching(const std::filesystem::path& path, const std::filesystem::path& file) {
  InputFiles inputs(path);
  Graph graph = read_any(inputs);
  const auto program = load_with_built_in(std::string(graph.dialect), {&file, 1}, syntax::Tests::skip);
  const PatternBook book(*program);
  std::vector<const Rule*> rules;
  std::vector<std::vector<const Variant*>> by_root(program->declaration_count);
  for (const Rule& rule : program->rules) {
    if (rule.origin.is_built_in) continue;
    rules.push_back(&rule);
    for (const Variant& variant : book[rule]) {
      for (const Declaration* root : variant.root->candidates) by_root[root->index].push_back(&variant);
    }
  }
  const Automaton automaton(book, rules);
  const Editor editor(graph, *program, {});
  const Inference& inference = editor.inference;

  std::array<size_t, 2> found{};
  Automaton::Scratch scratch;
  const std::vector<NodeId>& nodes = graph[graph.main()].nodes;
  const double merged = seconds_of([&] {
    for (const NodeId node : nodes) found[0] += automaton.candidates(inference, graph[node].results[0], scratch).size();
  });
  const double naive = seconds_of([&] {
    for (const NodeId node : nodes) {
      found[1] += std::ranges::count_if(by_root[inference.declaration(node)->index], [&](const Variant* variant) {
        return passes(book.tests(), inference, *variant, graph[node].results[0]);
      });
    }
  });
  if (found[0] != found[1]) throw Error("the two matchers disagree");
  fmt::print("{} {}\n", merged, naive);
}

}  // namespace
}  // namespace regraft::engine

// NOLINTNEXTLINE(bugprone-exception-escape): that fails the benchmark, with the exception's message.
int main(int /*count*/, char** arguments) {
  const bool is_rewrite = std::string_view(arguments[1]) == "rewrite";
  (is_rewrite ? regraft::engine::time_rewriting : regraft::engine::time_matching)(arguments[2], arguments[3]);
}
