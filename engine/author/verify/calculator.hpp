#pragma once

#include "engine/infer/inference.hpp"
#include "engine/language/evaluator.hpp"

namespace regraft::engine::verify {

/// Gives the contents of the nodes that an `=` line spells, so that an operator may be defined by others.
class Calculator final : public NodeBuilder {
 public:
  Calculator(const Program& program, const Knowledge& known) : program_(program), known_(known) {}

  /// A tensor for each result, or the unknown.
  List build_node(const NodeRequest& request) override;
  List inline_body(RegionId body) override;
  RegionId build_body(const GraphLiteral& literal, std::span<const TensorType> input_types,
                      const std::function<Datum(const List&)>& outputs) override;

 private:
  const Program& program_;
  const Knowledge& known_;
};

}  // namespace regraft::engine::verify
