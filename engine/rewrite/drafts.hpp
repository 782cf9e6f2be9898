#pragma once

#include "engine/infer/inference.hpp"
#include "engine/language/evaluator.hpp"

namespace regraft::engine {

/// The drafts that some values need, each after those that it reads, and what they read of the live graph.
struct Needs {
  Few<ValueId> constants;
  Few<NodeId> nodes;
  Few<ValueId> live;  ///< Once for each use.
};

/// Builds nodes and constants beside the graph, so that a rewrite that fails half-way has changed nothing.
class Drafts final : public NodeBuilder {
 public:
  Drafts(Graph& graph, Inference& inference) : graph_(graph), inference_(inference) {}

  /// Lets go of all that was built and not attached. What is built next lies in `region`, and is of that opset
  /// of the dialect's own domain, or with zero of the one that the region imports.
  void start_over(RegionId region, int opset = 0) {
    if (!empty()) let_go();
    inlined_.clear();
    region_ = region;
    opset_ = opset;
  }

  List build_node(const NodeRequest& request) override;
  List inline_body(RegionId body) override;
  RegionId build_body(const GraphLiteral& literal, std::span<const TensorType> input_types,
                      const std::function<Datum(const List&)>& outputs) override;
  /// Gives a region the inputs and all that `outputs` builds, whether it is read or not.
  void fill(RegionId region, const GraphLiteral& literal, std::span<const TensorType> input_types,
            const std::function<Datum(const List&)>& outputs);

  /// A tensor, or numbers of that type, as a value of the graph. It declines anything else.
  ValueId value_of(const Datum& datum, ElementType literal_type = ElementType::unknown);
  ValueId constant(Tensor contents, RegionId region);

  [[nodiscard]] bool empty() const { return nodes_.empty() && constants_.empty(); }
  [[nodiscard]] Needs needs_of(std::span<const ValueId> values) const;
  void attach(const Needs& needs);
  [[nodiscard]] const std::vector<RegionId>& inlined() const { return inlined_; }

 private:
  void let_go();
  [[nodiscard]] Operator operator_for(const NodeRequest& request) const;
  std::vector<ValueId> operands_for(const Declaration& declaration, const List& given);
  NodeId add(const Operator& op, std::span<const ValueId> operands, size_t result_count, Attributes attributes);

  Graph& graph_;
  Inference& inference_;
  RegionId region_;
  int opset_ = 0;
  std::vector<NodeId> nodes_;
  std::vector<ValueId> constants_;
  std::vector<RegionId> inlined_;
  bool is_filling_ = false;
};

}  // namespace regraft::engine
