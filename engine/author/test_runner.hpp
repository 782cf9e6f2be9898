#pragma once

#include "engine/match/variant.hpp"

namespace regraft::engine {

/// One of a test's graphs. Throws an Error that says why it cannot be built.
Graph build_graph(const Program& program, const RuleTest& test, const GraphLiteral& literal);

struct TestOutcome {
  std::optional<std::string> failure;
  bool has_fired = false;
  std::vector<std::string> actual;  ///< Where the test expects another graph: the lines of the one that the rule left.
};

TestOutcome run_test(const Program& program, const PatternBook& book, const RuleTest& test);

/// The text of the tests' file, with each `expect` that was wrong replaced. There is an outcome for each test.
std::string updated_text(std::span<const RuleTest> tests, std::span<const TestOutcome> outcomes);

}  // namespace regraft::engine
