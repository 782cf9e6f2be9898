#include "engine/formats/onnx/mentions.hpp"

#include "engine/formats/onnx/nesting.hpp"

namespace regraft::engine::onnx {
namespace {

void collect(std::string_view message, FieldNumber number, Blobs& names) {
  for (const Field& field : Fields(message)) {
    if (field.number == number) names.push_back(field.bytes());
  }
}

/// Appends the `inner` field of each `outer` field.
void collect(std::string_view message, FieldNumber outer, FieldNumber inner, Blobs& names) {
  for (const Field& field : Fields(message)) {
    if (field.number == outer) names.push_back(bytes_of(field.bytes(), inner));
  }
}

}  // namespace

Blobs mentions_in_training(std::string_view training) {
  Blobs names;
  for (const FieldNumber binding : {training_proto::kInitializationBinding, training_proto::kUpdateBinding}) {
    collect(training, binding, entry_proto::kKey, names);
    collect(training, binding, entry_proto::kValue, names);
  }
  for_each_proto(Proto::training, training, [&](Proto proto, std::string_view message) {
    if (proto == Proto::graph) collect(message, graph_proto::kOutput, value_info_proto::kName, names);
    if (proto == Proto::node) collect(message, node_proto::kInput, names);
  });
  return names;
}

Blobs definitions_in_training(std::string_view training) {
  Blobs names;
  for_each_proto(Proto::training, training, [&](Proto proto, std::string_view message) {
    if (proto == Proto::graph) {
      collect(message, graph_proto::kInput, value_info_proto::kName, names);
      collect(message, graph_proto::kInitializer, tensor_proto::kName, names);
    }
    if (proto == Proto::node) collect(message, node_proto::kOutput, names);
  });
  return names;
}

Blobs mentions_in_annotation(std::string_view annotation) {
  Blobs names{bytes_of(annotation, annotation_proto::kTensorName)};
  collect(annotation, annotation_proto::kParameters, entry_proto::kValue, names);
  return names;
}

Blobs mentions_in_device_configuration(std::string_view configuration) {
  Blobs names;
  collect(configuration, device_configuration_proto::kShardingSpec, sharding_proto::kTensorName, names);
  return names;
}

}  // namespace regraft::engine::onnx
