#pragma once

#include "engine/infer/sensitivity.hpp"
#include "engine/rewrite/observer.hpp"
#include "engine/rewrite/size_budget.hpp"
#include "engine/rewrite/worklist.hpp"

namespace regraft::engine {

/// Values that take the places of others, pair by pair. The new ones may be drafts.
struct Replacement {
  Few<ValueId> old_values;
  Few<ValueId> new_values;

  void add(ValueId old_value, ValueId new_value);
};

/// The one way in which rewriting changes a graph. It keeps the names, the order, the budget and the worklist right.
class Editor {
 public:
  /// Infers all facts. Throws an Error for a graph with a cycle, or bad sizes.
  Editor(Graph& edited, const Program& program, const InputSizes& sizes, Observer& watching = Observer::idle());

  Graph& graph;
  Observer& observer;
  Inference inference;
  Drafts drafts;
  Worklist worklist;
  SizeBudget budget;
  Sensitivity sensitivity;
  uint32_t reach = 0;  ///< How many nodes below a change the rules can see it.

  /// The bytes that a replacement adds, less those that it frees. What is negligible is not worked out exactly.
  [[nodiscard]] int64_t growth_of(const Replacement& replacement) const;
  /// Makes the replacement and removes what it leaves unread, or returns false and changes nothing: where it would
  /// close a cycle, lose a name, strand an effect or gain nothing. `root` is the node whose bodies it may take.
  bool replace(Replacement& replacement, NodeId root = {});
  bool replace(Replacement&& replacement, NodeId root = {}) { return replace(replacement, root); }
  /// Removes the constants and the declared nodes that nothing reads.
  void remove_unread();
  /// Whether its name must stay.
  [[nodiscard]] bool is_interface(ValueId value) const;
  /// Whether the identity operator makes it.
  [[nodiscard]] bool is_copy(ValueId value) const;

 private:
  bool keep_names(Replacement& replacement);
  [[nodiscard]] bool is_possible(const Replacement& replacement, const Needs& needs, NodeId root) const;
  [[nodiscard]] bool has_effect(NodeId node) const;
  [[nodiscard]] bool holds_effect(NodeId node) const;
  [[nodiscard]] bool makes_any(NodeId node, std::span<const ValueId> values) const;
  [[nodiscard]] bool strands_an_effect(const Replacement& replacement, const Needs& needs) const;
  [[nodiscard]] bool closes_cycle(const Replacement& replacement, const Needs& needs) const;
  /// Puts each draft as early as it can be, from that order on.
  void place(const Needs& needs, uint32_t earliest) const;
  void attach(const Replacement& replacement, const Needs& needs);
  void redirect(ValueId old_id, ValueId new_id);
  /// Removes what is left unread. Effects stay, but for those in the bodies of a node that is `replaced`.
  void release(std::span<const ValueId> replaced = {});

  const OperatorFamily* identity_;
  std::vector<ValueId> released_;  ///< Values that have lost a reader.
  bool has_effects_ = false;
};

}  // namespace regraft::engine
