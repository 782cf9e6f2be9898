#pragma once

#include "engine/match/variant.hpp"

namespace regraft::engine {

/// One of a test's graphs. Throws an Error that says why it cannot be built.
Graph build_graph(const Program& program, const RuleTest& test, const GraphLiteral& literal);

/// Why the test fails, or nothing.
std::optional<std::string> run_test(const Program& program, const PatternBook& book, const RuleTest& test);

}  // namespace regraft::engine
