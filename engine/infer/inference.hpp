#pragma once

#include "engine/infer/input_sizes.hpp"
#include "engine/infer/precedents.hpp"
#include "engine/language/program.hpp"

namespace regraft::engine {

/// Works out the facts about a graph's values from the declarations, one node at a time. Every size that is not
/// known becomes a symbol of its own, so that it is at least equal to itself.
class Inference {
 public:
  using Changed = std::function<void(ValueId)>;

  /// Starts with the inputs and the constants. Throws an Error for bad sizes.
  Inference(Graph& graph, const Program& program, const InputSizes& sizes = {});

  [[nodiscard]] const Knowledge& known() const { return known_; }
  /// Null for a node that rules do not see: one that is undeclared, or does not fit its declaration.
  [[nodiscard]] const Declaration* declaration(NodeId node) const {
    const OperatorId op = node.index() < declared_as_.size() ? declared_as_[node.index()] : OperatorId();
    return op ? by_operator_[op.index()] : nullptr;
  }
  /// Only for a node that has a declaration.
  [[nodiscard]] DeclaredNode view(NodeId node) const { return {known_, node, *declaration(node)}; }
  /// Null if none covers it.
  [[nodiscard]] const Declaration* declaration_of(const Operator& op) const;

  /// Numbers the nodes, and recognizes and infers each. Throws an Error for a graph with a cycle.
  void infer_all();
  /// Finds the node's declaration. Returns whether it has one.
  bool recognize(NodeId node);
  /// For a value that no node makes.
  void infer(ValueId value);
  /// Calls `changed` for each result of which something else is now known. Returns whether the node is declared and
  /// meets its declaration's conditions.
  bool infer(NodeId node, const Changed& changed = {});
  void forget(ValueId value) { known_.forget(value); }

  /// Makes what is known of each value its stated type, for the writer.
  void state_types();

 private:
  /// False if it has none.
  bool follow_precedent(NodeId node, const Changed& changed);
  bool infer_anew(NodeId node, const Changed& changed);
  [[nodiscard]] TensorType trusted_type(const Value& value) const;
  /// Returns whether the facts are the same for any node that is asked the same.
  bool complete(ValueId result, ValueFacts& facts) const;
  void state_interface_type(ValueId id);

  Graph& graph_;
  const Program& program_;
  Knowledge known_;
  Precedents precedents_;
  bool has_new_input_shapes_;
  bool are_stated_shapes_stale_;
  std::map<std::string_view, Dim> symbols_;
  std::vector<OperatorId> declared_as_;  ///< By node. Nothing for one without a declaration.
  std::vector<const Declaration*> by_operator_;
};

}  // namespace regraft::engine
