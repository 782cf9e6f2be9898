#pragma once

#include "engine/match/matcher.hpp"
#include "engine/rewrite/folder.hpp"
#include "engine/rewrite/merger.hpp"

namespace regraft::engine {

/// Rules that run together until none applies.
struct Phase {
  Automaton automaton;
  bool folds = false;
  bool merges = false;
};

/// What takes nodes from the opset before to this one.
struct Upgrade {
  int opset = 0;
  Phase rules;
  Automaton changed;  ///< The nodes that mean something else there, and so need a rule.
};

struct Tally {
  std::map<std::string_view, size_t> firings;  ///< By the rule's name.
  size_t folded = 0;
  size_t merged = 0;
};

/// Takes one graph through phases. After an Error the graph is whole, but only partly rewritten.
class Driver {
 public:
  Driver(Graph& graph, const Program& program, const PatternBook& book, const InputSizes& sizes = {},
         Observer& observer = Observer::idle());

  /// Throws an Error that names the rule for one that changes a type, and the rules for those that never end.
  void run(const Phase& phase);
  /// Each phase begins with this. Until then, no rule that `rounds` is held back.
  void find_sensitive_values();
  /// Lifts the main graph and each function through those of the upgrades, oldest first, that lie ahead of it. Throws
  /// an Error that names a node which cannot follow. The graph then mixes two opsets, and cannot be written.
  void lift(std::span<const Upgrade> upgrades);
  /// Fires the first rule that applies at the node, if any does.
  bool apply_rules(NodeId node, const Automaton& automaton);
  /// For the expressions of a rule at that node.
  Evaluator evaluator(NodeId root) { return matcher_.evaluator(root); }
  /// Readies the graph for a writer.
  Tally finish();
  [[nodiscard]] const Inference& inference() const { return editor_.inference; }

 private:
  void visit(const Worklist::Visit& visit, const Phase& phase);
  /// For a rule that matches. Nothing if it fires.
  std::optional<Refusal> fire(const Candidate& candidate, NodeId root);
  /// False where the rule's right side fails.
  bool build_replacement(const Candidate& candidate, NodeId root, Replacement& replacement);
  bool has_same_types(const Replacement& replacement, const Rule& rule, NodeId root) const;
  void count_firing(const Rule& rule);

  Editor editor_;
  Graph& graph_;
  Matcher matcher_;
  Folder folder_;
  Merger merger_;
  Automaton::Scratch scratch_;
  Frame frame_;
  bool has_facts_;
  bool has_unread_nodes_ = true;
  boost::unordered_flat_map<const Rule*, size_t> firings_;
  size_t firings_left_;
  std::set<std::string> last_fired_;  ///< Described, once few firings are left.
};

}  // namespace regraft::engine
