#pragma once

#include <cstdint>
#include <regraft/model.hpp>
#include <regraft/natives.hpp>
#include <regraft/trace.hpp>
#include <vector>

namespace regraft {

/// Rules that are in no file.
struct RuleText {
  std::string name;  ///< Stands for the file's path, in messages and for imports.
  std::string text;
};

struct Options {
  std::string pipeline = "default";  ///< A built-in one's name, or a YAML file's path.
  std::vector<std::filesystem::path> rule_files;
  bool only_rule_files = false;  ///< No built-in rule, folding or merging.
  std::vector<std::string> disabled_rules;
  std::map<std::string, std::string> parameters;  ///< Values for `param` lines, spelled as in rules.
  std::vector<RuleText> rule_texts;               ///< They follow `rule_files`.
  Natives natives;
  bool folds = true;         ///< Whether nodes whose results are known become constants.
  std::optional<int> opset;  ///< The opset that models are lifted to, before the pipeline runs.
};

/// What you know of a model's inputs, beyond what its file says. The result holds only for such inputs.
struct Assumptions {
  std::map<std::string, std::vector<int64_t>> input_shapes;
  std::vector<std::string> sizes;  ///< Such as "batch >= 1".
};

struct REGRAFT_API Report {
  std::map<std::string, size_t> rules;  ///< How often each fired.
  size_t folded = 0;
  size_t merged = 0;
  /// The nodes that were carried through untouched, counted by cause and then by operator.
  std::map<std::string, std::map<std::string, size_t>> untouched;
  std::string model;  ///< Its file's name.
  std::map<std::string, size_t> operators_before;
  std::map<std::string, size_t> operators_after;
  bool is_stopped = false;  ///< By `Watch::stop_after`, with more to do.

  // Only with `Watch::profiles`. By a rule's name, or by the engine's own `(fold)`, `(merge)`, `(infer)` or `(search)`.
  std::map<std::string, double> seconds;
  std::map<std::string, Step> examples;  ///< The first of each.

  /// The counts and the times. Each file appears whole or not at all.
  void write_json(const std::filesystem::path& path) const;
  /// One page that needs no other file, with a drawing of each example.
  void write_html(const std::filesystem::path& path) const;
};

/// A pipeline with its rules compiled. It is immutable, so threads may share it. Every failure is an Error.
class REGRAFT_API Optimizer {
 public:
  explicit Optimizer(const std::string& dialect, const Options& options = {});
  /// Ready sooner, as it leaves out the rules that this model cannot need. Another model would miss them.
  explicit Optimizer(const Model& model, const Options& options = {});

  /// After an Error the model is valid and partly rewritten, but one that is partly lifted cannot be written.
  Report run(Model& model, const Assumptions& assumptions = {}, const Watch& watch = {}) const;

 private:
  Optimizer(const std::string& dialect, const Options& options, const Model* model);

  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace regraft
