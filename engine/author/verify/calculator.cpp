#include "engine/author/verify/calculator.hpp"

#include <algorithm>

#include "engine/native/registry.hpp"
#include "engine/rewrite/drafts.hpp"

namespace regraft::engine::verify {

List Calculator::build_node(const NodeRequest& request) {
  require(request.family != nullptr, "an `=` line must name its operators");
  NodeRequest own = request;
  for (Datum& operand : own.operands) operand = operand.is<ValueId>() ? known_.constant(operand) : operand;
  if (std::ranges::any_of(own.operands, &Datum::is<Unknown>)) return List(own.result_count.value_or(1), Unknown());

  Graph graph(program_.dialect);
  graph[graph.main()].opsets = known_.graph()[known_.graph().main()].opsets;
  Inference inference(graph, program_);
  Drafts drafts(graph, inference);
  drafts.start_over(graph.main());
  List results = drafts.build_node(own);
  for (Datum& result : results) {
    const Tensor contents = inference.known().constant(result);
    result = contents ? Datum(contents) : Unknown();
  }
  return results;
}

List Calculator::inline_body(RegionId /*body*/) { throw Declined("bodies cannot be evaluated"); }

RegionId Calculator::build_body(const GraphLiteral& /*literal*/, std::span<const TensorType> /*input_types*/,
                                const std::function<Datum(const List&)>& /*outputs*/) {
  throw Declined("bodies cannot be evaluated");
}

}  // namespace regraft::engine::verify
