#pragma once

#include <optional>
#include <regraft/optimizer.hpp>
#include <string>
#include <vector>

namespace regraft {

/// A node of a model.
struct NodeName {
  std::string op;
  std::string name;  ///< Its own, or else that of its first result.
  std::string text;  ///< Both, on one line.
};

struct Binding {
  std::string variable;
  std::string text;  ///< Its value, on one line.
  std::string json;  ///< The same as JSON. A tensor is an object with a `name` and a `type`.
};

struct Match {
  NodeName root;
  std::vector<Binding> bindings;
};

struct REGRAFT_API Matches {
  std::vector<Match> found;  ///< In graph order.
  /// They have the pattern's operator, but fit no declaration of it, so that no pattern sees them.
  std::vector<NodeName> unseen;

  /// A list with an object for each match.
  [[nodiscard]] std::string json() const;
};

/// Why a rule does not fire at one node.
struct Miss {
  NodeName root;
  Diagnostic reason;  ///< The test that fails, at its place in the rules.
};

struct Explanation {
  std::vector<NodeName> firings;  ///< Where the rule fires, on the model as it is.
  std::vector<Miss> misses;       ///< The nearest first.
  size_t miss_count = 0;          ///< Those that are not listed included.
};

struct InspectOptions {
  std::vector<std::filesystem::path> rule_files;
  std::map<std::string, std::string> parameters;  ///< As in `Options`.
  Assumptions assumptions;
  std::vector<RuleText> rule_texts;
  Natives natives;
};

/// Answers questions about a model, which must outlive it. What the model computes and writes stays as it is, but
/// only one thread at a time may use it. A node is named by its own name or a result's. Every failure is an Error.
class REGRAFT_API Inspector {
 public:
  explicit Inspector(Model& model, InspectOptions options = {}) : model_(model), options_(std::move(options)) {}

  /// Takes a pattern, perhaps with `where` and conditions. What it leaves unsaid may be anything.
  [[nodiscard]] Matches match(const std::string& pattern) const;
  /// Tries a rule at one node, or else at all that have the operator of its root.
  [[nodiscard]] Explanation explain(const std::string& rule, const std::optional<std::string>& node = {},
                                    size_t most_misses = 5) const;
  /// For Graphviz: the whole model, or the nodes up to `radius` edges away from one.
  [[nodiscard]] std::string dot(const std::optional<std::string>& around = {}, size_t radius = 2) const;

 private:
  Model& model_;
  InspectOptions options_;
};

}  // namespace regraft
