#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/formats/onnx/extras.hpp"
#include "engine/formats/onnx/scopes.hpp"
#include "engine/formats/onnx/source.hpp"
#include "engine/formats/onnx/value_info.hpp"

namespace regraft::engine::onnx {

/// What the readers of one model's regions share.
struct ReadContext {
  Source& source;
  Graph& graph;
  int64_t ir_version;
  Scopes scopes{graph};
  TypeReader types{graph};
};

/// Fills one region, from a GraphProto or a FunctionProto. Its operands are complete after `Scopes::resolve`.
class RegionReader {
 public:
  RegionReader(ReadContext& context, RegionId region, size_t depth = 0);

  /// Takes an OperatorSetIdProto. The main graph's are in the model, and must be given before its nodes are read.
  void import_opset(std::string_view message);
  void read_graph(std::string_view message);
  void read_function(std::string_view message);

 private:
  void read_node(std::string_view message);
  void connect(NodeId user, const Blobs& operands);
  void read_initializer(std::string_view message);
  void read_sparse_initializer(std::string_view message);
  void add_opaque(std::string_view name, const ValueExtra& extra);
  void read_input(std::string_view info);
  void read_value_infos();
  void keep_info(ValueId value, std::string_view info);
  void pin(const Blobs& names);
  void set_outputs(const Blobs& names);
  void keep_extra();

  ReadContext& context_;
  Source& source_;
  Graph& graph_;
  Scopes& scopes_;
  RegionId region_;
  size_t depth_;
  RegionExtra extra_;
  std::string leftovers_;
  // Of the node that is being read. They are members so that their memory is reused.
  Blobs operand_names_;
  Blobs result_names_;
  std::vector<ValueId> unconnected_;
};

}  // namespace regraft::engine::onnx
