#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "engine/formats/onnx/attribute_writer.hpp"

namespace regraft::engine::onnx {

/// What the writers of one model's regions share.
struct WriteContext {
  const Graph& graph;
  TensorWriter tensors;
  int64_t ir_version;
  /// Nodes keep the order of the file, and types are those that it stored.
  bool as_read;
  /// Constants of bodies that the main graph must store for them.
  std::vector<ValueId> lifted;
  /// The names under which it stores those that are a body's output, and reach it through an Identity.
  std::map<ValueId, std::string> stand_ins;
  std::set<std::string, std::less<>> taken_names;  ///< Filled for the first stand-in.
};

/// Writes one region, as a GraphProto or as a FunctionProto.
class RegionWriter {
 public:
  RegionWriter(WriteContext& context, RegionId region);

  void write_graph(Message& parent, FieldNumber number);
  void write_function(Message& model, std::span<const OpsetImport> opsets);

 private:
  void place_stored_values();
  void add_stand_in(ValueId constant);
  [[nodiscard]] std::string_view stored_name(ValueId value) const;
  void write_nodes(Message& out, FieldNumber number);
  void write_node(Message& out, const Node& node, const BodyWriter& write_body);
  void write_constant_node(Message& out, ValueId id);
  void write_initializers(Message& out);
  void write_sparse_initializers(Message& out) const;
  /// A TensorProto as it was read, under the name that its value has now.
  void write_opaque(Message& out, FieldNumber number, std::string_view tensor, ValueId value) const;
  void write_inputs(Message& out) const;
  void write_outputs(Message& out) const;
  void write_value_infos(Message& out, FieldNumber number) const;
  void write_interface(Message& out, FieldNumber number, const Value& value, std::string_view stored) const;
  [[nodiscard]] bool is_input(ValueId value) const;
  [[nodiscard]] bool is_output(ValueId value) const;

  WriteContext& context_;
  const Graph& graph_;
  RegionId id_;
  const Region& region_;
  RegionExtra extra_;
  std::vector<NodeId> nodes_;
  std::vector<ValueId> sorted_inputs_;
  std::vector<ValueId> sorted_outputs_;
  std::vector<ValueId> initializers_;
  std::vector<ValueId> constant_nodes_;
};

}  // namespace regraft::engine::onnx
