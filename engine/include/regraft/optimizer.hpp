#pragma once

#include <cstdint>
#include <regraft/model.hpp>
#include <regraft/trace.hpp>
#include <vector>

namespace regraft {

struct Options {
  std::string pipeline = "default";  ///< A built-in one's name, or a YAML file's path.
  std::vector<std::filesystem::path> rule_files;
  bool only_rule_files = false;  ///< No built-in rule, folding or merging.
  std::vector<std::string> disabled_rules;
  std::map<std::string, std::string> parameters;  ///< Values for `param` lines, spelled as in rules.
};

/// What you know of a model's inputs, beyond what its file says. The result holds only for such inputs.
struct Assumptions {
  std::map<std::string, std::vector<int64_t>> input_shapes;
  std::vector<std::string> sizes;  ///< Such as "batch >= 1".
};

struct Report {
  std::map<std::string, size_t> rules;  ///< How often each fired.
  size_t folded = 0;
  size_t merged = 0;
  /// The nodes that were carried through untouched, counted by cause and then by operator.
  std::map<std::string, std::map<std::string, size_t>> untouched;

  /// The counts of rules, folds and merges. The file appears whole or not at all.
  void write_json(const std::filesystem::path& path) const;
};

/// A pipeline with its rules compiled. It is immutable, so threads may share it. Every failure is an Error.
class Optimizer {
 public:
  explicit Optimizer(const std::string& dialect, const Options& options = {});

  /// After an Error the model is valid, and partly rewritten.
  Report run(Model& model, const Assumptions& assumptions = {}) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace regraft
