#include "engine/formats/onnx/region_reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/formats/onnx/attribute_reader.hpp"
#include "engine/formats/onnx/mentions.hpp"
#include "engine/formats/onnx/opsets.hpp"
#include "engine/formats/onnx/tensor_reader.hpp"

namespace regraft::engine::onnx {
namespace {

constexpr size_t kMessagesPerBody = 3;  // A node, an attribute and a graph.

std::string_view name_of(std::string_view info) { return bytes_of(info, value_info_proto::kName); }

}  // namespace

RegionReader::RegionReader(ReadContext& context, RegionId region, size_t depth)
    : context_(context),
      source_(context.source),
      graph_(context.graph),
      scopes_(context.scopes),
      region_(region),
      depth_(depth) {
  check_depth(depth);
}

void RegionReader::import_opset(std::string_view message) {
  graph_[region_].opsets.push_back(read_opset(extra_.opsets.emplace_back(source_.keep(message))));
}

void RegionReader::read_graph(std::string_view message) {
  Blobs inputs;
  for (const Field& field : Fields(message)) {
    switch (field.number) {
      case graph_proto::kNode: read_node(field.bytes()); break;
      case graph_proto::kName: graph_[region_].name = source_.keep(take_text(field, leftovers_)); break;
      case graph_proto::kInitializer: read_initializer(field.bytes()); break;
      case graph_proto::kSparseInitializer: read_sparse_initializer(field.bytes()); break;
      case graph_proto::kInput: inputs.push_back(field.bytes()); break;
      case graph_proto::kOutput: extra_.outputs.push_back(field.bytes()); break;
      case graph_proto::kValueInfo: extra_.value_infos.push_back(field.bytes()); break;
      case graph_proto::kQuantizationAnnotation: pin(mentions_in_annotation(field.bytes())); [[fallthrough]];
      default: leftovers_ += field.whole;
    }
  }

  // Where a value's type is stated twice, an input's counts before an output's, and that before value_info.
  read_value_infos();
  Blobs output_names;
  for (const std::string_view info : extra_.outputs) {
    const ValueId value = scopes_.find_local(region_, output_names.emplace_back(name_of(info)));
    if (const TypeId type = context_.types.read(info); value && type) graph_[value].stated = type;
  }
  for (const std::string_view info : inputs) read_input(info);
  std::vector<ValueId> listed = graph_[region_].inputs;
  std::ranges::sort(listed);
  if (const auto twice = std::ranges::adjacent_find(listed); twice != listed.end()) {
    throw Malformed(fmt::format("the value {:?} is defined twice", graph_.name_of(*twice)));
  }
  set_outputs(output_names);
  keep_extra();
}

void RegionReader::read_function(std::string_view message) {
  Blobs nodes;
  Blobs outputs;
  for (const Field& field : Fields(message)) {
    source_.reached(field.whole);
    switch (field.number) {
      case function_proto::kName: graph_[region_].name = source_.keep(take_text(field, leftovers_)); break;
      case function_proto::kInput: scopes_.define(graph_.add_input(region_), field.bytes()); break;
      case function_proto::kOutput: outputs.push_back(field.bytes()); break;
      case function_proto::kNode: nodes.push_back(field.bytes()); break;
      case function_proto::kOpsetImport: import_opset(field.bytes()); break;
      case function_proto::kValueInfo: extra_.value_infos.push_back(field.bytes()); break;
      default: leftovers_ += field.whole;
    }
  }
  for (const std::string_view node : nodes) read_node(node);
  read_value_infos();
  set_outputs(outputs);
  leftovers_ = self_contained(source_, Proto::function, leftovers_);
  keep_extra();
}

void RegionReader::read_node(std::string_view message) {
  source_.reached(message);
  const BodyReader read_body = [this](std::string_view body) {
    const RegionId region = graph_.add_region(region_);
    RegionReader(context_, region, depth_ + kMessagesPerBody).read_graph(body);
    return region;
  };
  operand_names_.clear();
  result_names_.clear();
  Operator op;
  std::string_view name;
  std::vector<Attribute> attributes;
  std::string leftovers;
  for (const Field& field : Fields(message)) {
    switch (field.number) {
      case node_proto::kInput: operand_names_.push_back(field.bytes()); break;
      case node_proto::kOutput: result_names_.push_back(field.bytes()); break;
      case node_proto::kName: name = take_text(field, leftovers); break;
      case node_proto::kOpType: op.name = take_text(field, leftovers); break;
      case node_proto::kAttribute: attributes.push_back(read_attribute(source_, field.bytes(), read_body)); break;
      case node_proto::kDomain:
        op.domain = normal_domain(field.bytes());
        if (op.domain.empty()) leftovers += field.whole;
        break;
      case node_proto::kDeviceConfiguration: pin(mentions_in_device_configuration(field.bytes())); [[fallthrough]];
      default: leftovers += field.whole;
    }
  }
  if (const std::string suffix = overload_suffix(leftovers); !suffix.empty()) {
    op.name = graph_.intern(std::string(op.name) + suffix);
  }
  op.version = imported_version(graph_[graph_.root_of(region_)].opsets, op.domain);

  unconnected_.resize(operand_names_.size());
  const NodeId id =
      graph_.add_node(region_, graph_.intern(op), unconnected_, result_names_.size(), std::move(attributes));
  Node& node = graph_[id];
  node.name = graph_.store(name);
  node.extra = graph_.store(leftovers);
  connect(id, operand_names_);
  for (const ValueId result : node.results) {
    const std::string_view result_name = result_names_[node.results.position_of(result)];
    if (result_name.empty()) {
      graph_[result].kind = ValueKind::omitted;
    } else {
      scopes_.define(result, result_name);
    }
  }
}

void RegionReader::connect(NodeId user, const Blobs& operands) {
  for (size_t position = 0; position < operands.size(); ++position) {
    const std::string_view name = operands[position];
    if (name.empty()) continue;
    if (const ValueId value = scopes_.find_local(region_, name)) {
      graph_.set_operand(user, position, value);
    } else {
      scopes_.connect_later(user, position, source_.keep(name));
    }
  }
}

void RegionReader::read_initializer(std::string_view message) {
  const std::string_view name = bytes_of(message, tensor_proto::kName);
  StoredTensor tensor = read_tensor(source_, message, TensorPlace::initializer);
  if (!tensor.data) {
    add_opaque(name, {.opaque_initializer = self_contained(source_, Proto::tensor, message)});
    return;
  }
  const ValueId value = graph_.add_stored(region_, std::move(tensor.data));
  scopes_.define(value, name);
  graph_[value].extra = graph_.store(encode_extra(ValueExtra{.tensor = tensor.extra}));
}

void RegionReader::read_sparse_initializer(std::string_view message) {
  add_opaque(bytes_of(bytes_of(message, sparse_tensor_proto::kValues), tensor_proto::kName),
             {.sparse_initializer = self_contained(source_, Proto::sparse_tensor, message)});
}

void RegionReader::add_opaque(std::string_view name, const ValueExtra& extra) {
  const ValueId value = graph_.add_stored(region_, {}, ValueKind::input);
  scopes_.define(value, name);
  graph_[value].pinned = true;
  graph_[value].extra = graph_.store(encode_extra(extra));
}

void RegionReader::read_input(std::string_view info) {
  ValueId value = scopes_.find_local(region_, name_of(info));
  if (value && graph_[value].kind != ValueKind::result) {
    graph_[region_].inputs.push_back(value);
    if (context_.ir_version >= kIrWithOverridableInitializers) graph_[value].kind = ValueKind::input;
  } else {
    value = graph_.add_input(region_);
    scopes_.define(value, name_of(info));
  }
  graph_[value].stated = context_.types.read(info);
  keep_info(value, info);
}

void RegionReader::read_value_infos() {
  for (const std::string_view info : extra_.value_infos) {
    const ValueId value = scopes_.find_local(region_, name_of(info));
    if (!value) continue;
    graph_[value].stated = context_.types.read(info);
    if (graph_.stated_type(value).element == ElementType::unknown && has_foreign_type(info)) keep_info(value, info);
  }
}

void RegionReader::keep_info(ValueId value, std::string_view info) {
  auto extra = decode_extra<ValueExtra>(graph_.extra_of(value));
  extra.info = info;
  graph_[value].extra = graph_.store(encode_extra(extra));
}

void RegionReader::pin(const Blobs& names) {
  for (const std::string_view name : names) scopes_.pin_later(region_, source_.keep(name));
}

void RegionReader::set_outputs(const Blobs& names) {
  if (std::ranges::any_of(names, &std::string_view::empty)) throw Malformed("an output has no name");
  graph_.set_outputs(region_, std::vector<ValueId>(names.size()));
  connect(graph_[region_].sink, names);
}

void RegionReader::keep_extra() {
  extra_.leftovers = leftovers_;
  graph_[region_].extra = source_.keep(encode_extra(std::move(extra_)));
}

}  // namespace regraft::engine::onnx
