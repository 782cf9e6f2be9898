#pragma once

#include <filesystem>
#include <optional>
#include <regraft/natives.hpp>
#include <string>
#include <vector>

namespace regraft {

/// Throws an Error with all mistakes in a rules file and in what it imports. Returns its warnings.
REGRAFT_API std::vector<Diagnostic> check_rules(const std::filesystem::path& file, const Natives& natives = {});

struct TestResult {
  std::string title;
  std::string place;                   ///< `file:line`.
  std::optional<std::string> failure;  ///< Nothing if it passed.
  std::string rule;
  bool has_fired = false;
  bool is_updated = false;
};

/// Checks a rules file as `check_rules` does, and runs its `test` blocks. With `updates`, where a rule fires and leaves
/// another graph than a test expects, that graph is written into the file.
REGRAFT_API std::vector<TestResult> test_rules(const std::filesystem::path& file, bool updates = false,
                                               const Natives& natives = {});

struct RuleSummary {
  std::string name;
  std::string phase;
  std::string place;         ///< `file:line`. Built-in files lie under rules/.
  std::string comment;       ///< The one above it, or else its two sides.
  std::string file_comment;  ///< The one that its file begins with.
};

/// The rules that a file itself holds.
REGRAFT_API std::vector<RuleSummary> rules_in(const std::filesystem::path& file, const Natives& natives = {});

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
REGRAFT_API Catalogue built_in(const std::string& dialect);

}  // namespace regraft
