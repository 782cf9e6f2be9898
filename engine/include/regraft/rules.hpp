#pragma once

#include <filesystem>
#include <optional>
#include <regraft/error.hpp>
#include <string>
#include <vector>

namespace regraft {

/// Throws an Error with all mistakes in a rules file and in what it imports.
void check_rules(const std::filesystem::path& file);

struct TestResult {
  std::string title;
  std::string place;                   ///< `file:line`.
  std::optional<std::string> failure;  ///< Nothing if it passed.
};

/// Checks a rules file as `check_rules` does, and runs its `test` blocks.
std::vector<TestResult> test_rules(const std::filesystem::path& file);

struct RuleSummary {
  std::string name;
  std::string phase;
  std::string place;  ///< `file:line`, under rules/.
};

struct OperatorSummary {
  std::string name;
  int since = 0;
  std::optional<int> until;  ///< Excluded.
};

struct Catalogue {
  std::vector<RuleSummary> rules;
  std::vector<OperatorSummary> operators;
};

/// What is built in for a dialect. Throws an Error if nothing is.
Catalogue built_in(const std::string& dialect);

}  // namespace regraft
