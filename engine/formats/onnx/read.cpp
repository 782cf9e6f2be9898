#include <fmt/format.h>

#include "engine/formats/onnx/mentions.hpp"
#include "engine/formats/onnx/onnx.hpp"
#include "engine/formats/onnx/region_reader.hpp"
#include "engine/formats/onnx/tensor_reader.hpp"
#include "engine/graph/order.hpp"
#include "regraft/error.hpp"

namespace regraft::engine::onnx {
namespace {

/// The fields of a ModelProto, sorted by what is done with them.
struct ModelParts {
  int64_t ir_version = 0;
  Blobs graphs;
  Blobs opsets;
  Blobs functions;
  Blobs trainings;
  std::string leftovers;
};

ModelParts split_model(Source& source) {
  ModelParts parts;
  for (const Field& field : Fields(source.bytes())) {
    source.reached(field.whole);
    switch (field.number) {
      case model_proto::kGraph: parts.graphs.push_back(field.bytes()); continue;
      case model_proto::kOpsetImport: parts.opsets.push_back(field.bytes()); continue;
      case model_proto::kFunction: parts.functions.push_back(field.bytes()); continue;
      case model_proto::kIrVersion: parts.ir_version = field.integer(); break;
      case model_proto::kTrainingInfo: parts.trainings.push_back(field.bytes()); break;
      default: break;
    }
    parts.leftovers += field.whole;
  }
  if (parts.ir_version <= 0) throw Malformed("it states no IR version");
  if (parts.graphs.empty()) throw Malformed("it is truncated or is not an ONNX model: it holds no graph");
  if (parts.graphs.size() > 1) throw Malformed("it is damaged: it holds more than one main graph");
  if (parts.opsets.empty() && parts.ir_version >= kIrWithOpsets) {
    throw Malformed("it is truncated or incomplete: it imports no operator set");
  }
  return parts;
}

/// As `split_model`, but a file that never was a model is not called a damaged one.
ModelParts recognize_model(Source& source) {
  const std::string_view bytes = source.bytes();
  if (bytes.empty()) throw Malformed("the file is empty");
  try {
    return split_model(source);
  } catch (const Malformed&) {
    constexpr char kIrVersionTag = '\x08';  // Every known exporter writes this field first.
    if (bytes.starts_with(kIrVersionTag)) throw;
    throw Malformed("not an ONNX model");
  }
}

/// Training changes initializers between runs, so they are no constants.
void protect_from_rewriting(ReadContext& context, std::string_view training) {
  for (const std::string_view name : mentions_in_training(training)) {
    const ValueId id = context.scopes.find_local(context.graph.main(), name);
    if (!id) continue;
    Value& value = context.graph[id];
    value.pinned = true;
    if (value.kind != ValueKind::constant) continue;
    value.kind = ValueKind::input;
    value.stated = context.graph.store(type_of(context.graph[value.data]));
  }
}

/// Training runs as one graph with the main one, whose new values must not take its names. These hold their places.
void reserve_names(ReadContext& context, std::string_view training) {
  Graph& graph = context.graph;
  for (const std::string_view name : definitions_in_training(training)) {
    if (name.empty() || context.scopes.find_local(graph.main(), name)) continue;
    const ValueId value = graph.add_stored(graph.main(), {}, ValueKind::input);
    context.scopes.define(value, context.source.keep(name));
    graph[value].pinned = true;
  }
}

void check_for_cycles(const Graph& graph) {
  try {
    for (const NodeId node : graph.node_ids()) {
      if (graph[node].is_sink()) schedule(graph, graph[node].region);
    }
  } catch (const Error& error) {
    throw Malformed(error.what());
  }
}

Graph read_model(Source& source) {
  const ModelParts parts = recognize_model(source);
  Graph graph("onnx");
  ReadContext context{.source = source, .graph = graph, .ir_version = parts.ir_version};

  RegionReader main(context, graph.main());
  for (const std::string_view opset : parts.opsets) main.import_opset(opset);
  main.read_graph(parts.graphs.front());
  for (const std::string_view function : parts.functions) {
    RegionReader(context, graph.add_region({})).read_function(function);
  }
  context.scopes.resolve();
  for (const std::string_view training : parts.trainings) {
    protect_from_rewriting(context, training);
    reserve_names(context, training);
  }
  check_for_cycles(graph);
  graph.has_checked_names = parts.trainings.empty();

  const std::string leftovers = self_contained(source, Proto::model, parts.leftovers);
  graph.extra = source.keep(encode_extra(ModelExtra{leftovers, source.has_external_data()}));
  const FileRange whole = source.range_of(source.bytes());
  whole.file->evict(whole.offset, whole.size);
  return graph;
}

}  // namespace

Graph read(InputFiles& files) {
  const auto source = std::make_shared<Source>(files);
  try {
    Graph graph = read_model(*source);
    graph.keep_alive(source);
    return graph;
  } catch (const Malformed& cause) {
    throw Error(fmt::format("{}: {}", files.path().string(), cause.what()));
  }
}

}  // namespace regraft::engine::onnx
