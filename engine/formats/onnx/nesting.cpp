#include "engine/formats/onnx/nesting.hpp"

#include <array>

namespace regraft::engine::onnx {
namespace {

// Protobuf's own parsers stop at 100.
constexpr size_t kDeepestMessage = 200;

struct Nesting {
  Proto parent;
  FieldNumber number;
  Proto child;
};

constexpr auto kNestings = std::to_array<Nesting>({
    {Proto::model, model_proto::kGraph, Proto::graph},
    {Proto::model, model_proto::kTrainingInfo, Proto::training},
    {Proto::model, model_proto::kFunction, Proto::function},
    {Proto::training, training_proto::kInitialization, Proto::graph},
    {Proto::training, training_proto::kAlgorithm, Proto::graph},
    {Proto::function, function_proto::kNode, Proto::node},
    {Proto::function, function_proto::kDefaultAttribute, Proto::attribute},
    {Proto::graph, graph_proto::kNode, Proto::node},
    {Proto::graph, graph_proto::kInitializer, Proto::tensor},
    {Proto::graph, graph_proto::kSparseInitializer, Proto::sparse_tensor},
    {Proto::node, node_proto::kAttribute, Proto::attribute},
    {Proto::attribute, attribute_proto::kTensor, Proto::tensor},
    {Proto::attribute, attribute_proto::kTensors, Proto::tensor},
    {Proto::attribute, attribute_proto::kGraph, Proto::graph},
    {Proto::attribute, attribute_proto::kGraphs, Proto::graph},
    {Proto::attribute, attribute_proto::kSparseTensor, Proto::sparse_tensor},
    {Proto::attribute, attribute_proto::kSparseTensors, Proto::sparse_tensor},
    {Proto::sparse_tensor, sparse_tensor_proto::kValues, Proto::tensor},
    {Proto::sparse_tensor, sparse_tensor_proto::kIndices, Proto::tensor},
});

}  // namespace

std::optional<Proto> nested_proto(Proto parent, FieldNumber number) {
  for (const Nesting& nesting : kNestings) {
    if (nesting.parent == parent && nesting.number == number) return nesting.child;
  }
  return std::nullopt;
}

void check_depth(size_t depth) {
  if (depth > kDeepestMessage) throw Malformed("its graphs are nested too deeply");
}

void for_each_proto(Proto proto, std::string_view message, const std::function<void(Proto, std::string_view)>& visit,
                    size_t depth) {
  check_depth(depth);
  visit(proto, message);
  for (const Field& field : Fields(message)) {
    if (const auto child = nested_proto(proto, field.number)) for_each_proto(*child, field.bytes(), visit, depth + 1);
  }
}

}  // namespace regraft::engine::onnx
