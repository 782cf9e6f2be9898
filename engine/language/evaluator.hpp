#pragma once

#include <functional>
#include <optional>
#include <span>

#include "engine/language/expression.hpp"
#include "engine/language/knowledge.hpp"

namespace regraft::engine {

struct NodeRequest {
  const OperatorFamily* family = nullptr;
  ValueId model;  ///< In place of `family`: the operator is that of this value's node.
  List operands;
  /// Pairs of a name and a value. The first of a name holds. A third item marks a default that `..rest` forwards.
  List attributes;
  std::optional<size_t> result_count;  ///< Nothing for as many as the declaration gives.
};

/// Makes what expressions ask to have built. It declines what cannot be.
class NodeBuilder {
 public:
  virtual ~NodeBuilder() = default;
  virtual List build_node(const NodeRequest& request) = 0;
  virtual List inline_body(RegionId body) = 0;
  /// `outputs` is called with the inputs, and what it builds lies in the new body.
  virtual RegionId build_body(const GraphLiteral& literal, std::span<const TensorType> input_types,
                              const std::function<Datum(const List&)>& outputs) = 0;
};

class FactFinder {
 public:
  virtual ~FactFinder() = default;
  virtual bool proves(const Fact& fact, ValueId value) = 0;
};

/// Runs expressions and lines. A failure of any kind gives nothing or false, and never escapes.
class Evaluator {
 public:
  Evaluator(const Knowledge& known, int opset, FactFinder* facts = nullptr, NodeBuilder* builder = nullptr)
      : known_(known), opset_(opset), facts_(facts), builder_(builder) {}

  /// With a count of results, a node that the expression itself spells gives the list of that many.
  std::optional<Datum> evaluate(const Expression& expression, Frame& frame, std::optional<size_t> result_count = {});
  /// A `let` gives whether it succeeded, and a guard its answer.
  Truth run(const Line& line, Frame& frame);
  /// The outputs of a graph, given its inputs.
  std::optional<Datum> run(const GraphLiteral& graph, const List& inputs, Frame& frame);
  /// Why the last failure happened.
  [[nodiscard]] std::string failure() const { return is_refused() ? refusal_ : failure_; }
  /// Whether that was only a false `if` in a function.
  [[nodiscard]] bool is_refused() const { return refusal_ != nullptr; }

 private:
  template <class Work>
  auto attempt(const Work& work) -> std::optional<decltype(work())>;

  Datum value_of(const Expression& expression, Frame& frame) {
    if (expression.form == Expression::Form::variable) return frame[expression.slot];
    return expression.form == Expression::Form::literal ? expression.literal : compute(expression, frame);
  }
  Datum compute(const Expression& expression, Frame& frame);
  Truth truth_of(const Expression& expression, Frame& frame) { return known_.truth(value_of(expression, frame)); }
  Truth execute(const Line& line, Frame& frame);
  void assign(const Expression& target, const Datum& value, Frame& frame);
  /// False if their number is unknown.
  template <class Items>
  bool append_items(std::span<const Expression> expressions, Frame& frame, Items& items);

  Datum call_builtin(const Expression& call, Frame& frame);
  Datum call_function(const Expression& call, Frame& frame);
  Datum call_native(const Expression& call, Frame& frame);
  List build_node(const Expression& node, Frame& frame, std::optional<size_t> result_count);
  Datum build_body(const GraphLiteral& graph, Frame& frame);
  Datum outputs_of(const GraphLiteral& graph, const List& inputs, Frame& frame);
  NodeBuilder& builder();

  const Knowledge& known_;
  int opset_;
  FactFinder* facts_;
  NodeBuilder* builder_;
  /// A false `if` in a function, and a node with an unknown constant, are too common to throw. They set this, and the
  /// rest runs on with unknowns.
  const char* refusal_ = nullptr;
  std::string failure_;
};

}  // namespace regraft::engine
