#include "engine/infer/sensitivity.hpp"

#include <algorithm>

namespace regraft::engine {

Sensitivity::Sensitivity(const Inference& inference) {
  const Graph& graph = inference.known().graph();
  const auto magnifies = [&](OperatorId op) {
    const Declaration* declaration = inference.declaration_of(graph[op]);
    return declaration != nullptr && declaration->behaviour.magnifies_rounding;
  };
  if (std::ranges::none_of(graph.operator_ids(), magnifies)) return;
  for (const NodeId node : graph.node_ids()) {
    const Declaration* declaration = inference.declaration(node);
    if (declaration == nullptr || !declaration->behaviour.magnifies_rounding || !graph[node].alive) continue;
    for (const ValueId operand : graph.operands(node)) add(inference.known(), operand);
  }
}

void Sensitivity::add(const Knowledge& known, ValueId value) {
  const Graph& graph = known.graph();
  marks_.resize(graph.value_ids().size());
  std::vector<ValueId> pending{value};
  while (!pending.empty()) {
    const ValueId next = pending.back();
    pending.pop_back();
    if (!next || marks_[next.index()]) continue;
    marks_[next.index()] = true;
    // Sizes do not depend on how anything was rounded.
    const NodeId producer = graph[next].producer;
    if (!producer || known[next].constant || known[next].elements.is<List>()) continue;
    std::ranges::copy(graph.operands(producer), std::back_inserter(pending));
    for (const RegionId body : graph.bodies(producer))
      std::ranges::copy(graph.outputs(body), std::back_inserter(pending));
  }
}

}  // namespace regraft::engine
