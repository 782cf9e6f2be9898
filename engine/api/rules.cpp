#include <fmt/format.h>

#include <regraft/rules.hpp>

#include "engine/api/programs.hpp"
#include "engine/author/comments.hpp"
#include "engine/author/test_runner.hpp"
#include "engine/author/warnings.hpp"
#include "engine/base/output_file.hpp"
#include "engine/language/rule_files.hpp"

namespace regraft {
namespace {

std::string place_of(const engine::Origin& origin) { return syntax::place_of(*origin.source, origin.span); }

RuleSummary summary_of(const engine::Rule& rule) {
  const std::string phase = rule.upgrade > 0 ? fmt::format("upgrade {}", rule.upgrade) : std::string(rule.phase);
  return {std::string(rule.name), phase, place_of(rule.origin), description(rule), opening_comment(rule.origin)};
}

/// The tests of one text, which have been run.
struct TestRun {
  TestRun(syntax::Source source, const Natives& natives)
      : program(engine::load_with_built_in({.files = {std::move(source)}, .tests = syntax::Tests::parse}, natives)) {
    const engine::PatternBook book(*program);
    for (const engine::RuleTest& test : program->tests) outcomes.push_back(run_test(*program, book, test));
  }

  [[nodiscard]] std::vector<TestResult> results() const {
    std::vector<TestResult> all;
    for (const engine::RuleTest& test : program->tests) {
      const engine::TestOutcome& outcome = outcomes[all.size()];
      all.push_back(
          {test.title, place_of(test.origin), outcome.failure, std::string(test.rule->name), outcome.has_fired});
    }
    return all;
  }

  std::shared_ptr<const engine::Program> program;
  std::vector<engine::TestOutcome> outcomes;
};

bool is_outdated(const engine::TestOutcome& outcome) { return !outcome.actual.empty(); }

/// The file changes only if all that is written into it reads back as the same graphs.
std::vector<TestResult> update(const std::filesystem::path& file, const TestRun& old_run, const Natives& natives) {
  const std::string text = updated_text(old_run.program->tests, old_run.outcomes);
  const std::string refusal =
      fmt::format("{}: not updated, since a graph that a rule left cannot be spelled in a test", file.string());
  std::vector<TestResult> results;
  try {
    results = TestRun({file.string(), text}, natives).results();
  } catch (const Error& error) {
    throw Error(fmt::format("{}\n{}", refusal, error.what()));
  }
  for (size_t position = 0; position < results.size(); ++position) {
    TestResult& result = results[position];
    result.is_updated = is_outdated(old_run.outcomes[position]);
    if (result.is_updated && result.failure) throw Error(fmt::format("{}: {}", refusal, *result.failure));
  }
  engine::write_file(std::filesystem::canonical(file), text);
  return results;
}

}  // namespace

std::vector<Diagnostic> check_rules(const std::filesystem::path& file, const Natives& natives) {
  const auto program = engine::load_with_built_in("", {&file, 1}, syntax::Tests::parse, natives);
  return find_warnings(*program, engine::PatternBook(*program));
}

std::vector<TestResult> test_rules(const std::filesystem::path& file, bool updates, const Natives& natives) {
  const TestRun run(engine::read_source(file), natives);
  return updates && std::ranges::any_of(run.outcomes, is_outdated) ? update(file, run, natives) : run.results();
}

std::vector<RuleSummary> rules_in(const std::filesystem::path& file, const Natives& natives) {
  const auto program = engine::load_with_built_in("", {&file, 1}, syntax::Tests::skip, natives);
  std::vector<RuleSummary> rules;
  for (const engine::Rule& rule : program->rules) {
    if (!rule.origin.is_built_in) rules.push_back(summary_of(rule));
  }
  return rules;
}

Catalogue built_in(const std::string& dialect) {
  const auto program = engine::load_with_built_in({.dialect = dialect});
  if (program->operators.empty())
    throw Error(fmt::format("nothing is built in for the dialect {:?}{}", dialect,
                            engine::dialect_hint(dialect, engine::built_in_files())));
  Catalogue catalogue;
  std::ranges::transform(program->rules, std::back_inserter(catalogue.rules), summary_of);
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
