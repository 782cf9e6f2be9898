#include <fmt/format.h>

#include <regraft/rules.hpp>

#include "engine/api/programs.hpp"
#include "engine/author/test_runner.hpp"

namespace regraft {
namespace {

std::string place_of(const engine::Origin& origin) { return syntax::place_of(*origin.source, origin.span); }

}  // namespace

void check_rules(const std::filesystem::path& file) {
  const auto program = engine::load_with_built_in("", {&file, 1}, syntax::Tests::parse);
  const engine::PatternBook compiled(*program);
}

std::vector<TestResult> test_rules(const std::filesystem::path& file) {
  const auto program = engine::load_with_built_in("", {&file, 1}, syntax::Tests::parse);
  const engine::PatternBook book(*program);
  std::vector<TestResult> results;
  results.reserve(program->tests.size());
  for (const engine::RuleTest& test : program->tests)
    results.push_back({test.title, place_of(test.origin), run_test(*program, book, test)});
  return results;
}

Catalogue built_in(const std::string& dialect) {
  const auto program = engine::load_with_built_in(dialect, {});
  if (program->operators.empty()) throw Error(fmt::format("nothing is built in for the dialect {:?}", dialect));
  Catalogue catalogue;
  for (const engine::Rule& rule : program->rules) {
    catalogue.rules.push_back({std::string(rule.name), std::string(rule.phase), place_of(rule.origin)});
  }
  for (const auto& [name, family] : program->operators) {
    for (const engine::Declaration& declaration : family.declarations) {
      const auto [since, until] = declaration.versions;
      catalogue.operators.push_back({std::string(name), std::max(since, 1),
                                     until == engine::Versions().until ? std::nullopt : std::optional(until)});
    }
  }
  return catalogue;
}

}  // namespace regraft
