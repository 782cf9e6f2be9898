#pragma once

#include "engine/match/matcher.hpp"
#include "engine/rewrite/editor.hpp"

namespace regraft::engine {

/// Whether the operator is of the dialect's own domain, in the opset just before that one.
inline bool precedes(const Operator& op, int opset) { return op.domain.empty() && op.version == opset - 1; }

/// Throws an Error if the main graph or a function is of a later opset.
void check_not_past(const Graph& graph, int opset);

/// Takes the nodes that no rule has lifted from one opset to the next. Such a node keeps its meaning as long as one
/// declaration covers both opsets and no `upgrade` block forbids it, although it may have to be spelled anew.
class Lifter {
 public:
  Lifter(Editor& editor, Matcher& matcher, int opset, const Automaton& changed)
      : editor_(editor), graph_(editor.graph), matcher_(matcher), opset_(opset), changed_(changed) {}

  /// Whether the main graph or a function imports the opset before.
  [[nodiscard]] bool is_due() const;
  /// Then raises the imports. Throws an Error that names the first node which cannot be lifted.
  void lift_the_rest();

 private:
  void lift(NodeId node);
  void check_unchanged(NodeId node, const Declaration& declaration);
  /// Builds the node anew, with those attributes in place of the defaults that it has relied on.
  void respell(NodeId node, List attributes);
  [[noreturn]] void refuse(NodeId node, std::string_view cause) const;

  Editor& editor_;
  Graph& graph_;
  Matcher& matcher_;
  int opset_;
  const Automaton& changed_;
  Automaton::Scratch scratch_;
  Frame frame_;
};

}  // namespace regraft::engine
