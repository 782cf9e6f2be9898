#include "engine/formats/onnx/region_writer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/formats/onnx/opsets.hpp"
#include "engine/formats/onnx/value_info.hpp"
#include "engine/graph/order.hpp"

namespace regraft::engine::onnx {
namespace {

std::vector<ValueId> sorted(std::vector<ValueId> values) {
  std::ranges::sort(values);
  return values;
}

ValueExtra extra_of(const Graph& graph, const Value& value) { return decode_extra<ValueExtra>(graph[value.extra]); }

bool fits_constant_node(const Graph& graph, ValueId constant) {
  return is_float(graph.data_of(constant).type()) ||
         imported_version(graph[graph.main()].opsets, "") >= kOpsetWithIntegerConstants;
}

/// A graph file can spell stored values that ONNX has no form for.
void check_stored(const Graph& graph, ValueId id, bool is_input) {
  const Value& value = graph[id];
  const bool is_of_function = !graph[value.region].parent && value.region != graph.main();
  if (is_of_function && (is_input || value.kind != ValueKind::constant))
    throw Malformed(fmt::format("{:?} is a stored input, which a function cannot have", graph.name_of(id)));
  if (value.data || is_input || value.use_count == 0) return;
  const ValueExtra extra = extra_of(graph, value);
  if (extra.opaque_initializer.empty() && extra.sparse_initializer.empty())
    throw Malformed(fmt::format("{:?} has no contents, and is no input", graph.name_of(id)));
}

}  // namespace

RegionWriter::RegionWriter(WriteContext& context, RegionId region)
    : context_(context),
      graph_(context.graph),
      id_(region),
      region_(graph_[region]),
      extra_(decode_extra<RegionExtra>(region_.extra)),
      nodes_(context.as_read ? region_.nodes : schedule(graph_, region)),
      sorted_inputs_(sorted(region_.inputs)),
      sorted_outputs_(sorted(graph_.outputs(region))) {
  place_stored_values();
}

bool RegionWriter::is_input(ValueId value) const { return std::ranges::binary_search(sorted_inputs_, value); }
bool RegionWriter::is_output(ValueId value) const { return std::ranges::binary_search(sorted_outputs_, value); }

void RegionWriter::place_stored_values() {
  const bool is_body = static_cast<bool>(region_.parent);
  const bool lies_in_function = graph_.root_of(id_) != graph_.main();
  for (const ValueId value : region_.stored) {
    if (!graph_[value].alive) continue;
    check_stored(graph_, value, is_input(value));
    const bool may_move = !context_.as_read && graph_[value].kind == ValueKind::constant;
    if (may_move && (lies_in_function || (is_body && is_output(value)))) {
      constant_nodes_.push_back(value);
      if (!lies_in_function && !fits_constant_node(graph_, value)) add_stand_in(value);
    } else if (may_move && is_body && context_.ir_version < kIrWithOverridableInitializers && !is_input(value)) {
      // As an initializer it would have to be an input of the body, and the Constant of that age held only floats.
      context_.lifted.push_back(value);
    } else {
      initializers_.push_back(value);
    }
  }
}

void RegionWriter::add_stand_in(ValueId constant) {
  std::set<std::string, std::less<>>& taken = context_.taken_names;
  if (taken.empty()) {
    for (const ValueId value : graph_.value_ids()) {
      if (graph_[value].alive) taken.emplace(graph_.name_of(value));
    }
  }
  std::string name(graph_.name_of(constant));
  while (!taken.insert(name).second) name += "_stored";
  context_.stand_ins.emplace(constant, std::move(name));
  context_.lifted.push_back(constant);
}

std::string_view RegionWriter::stored_name(ValueId value) const {
  const auto stand_in = context_.stand_ins.find(value);
  return stand_in != context_.stand_ins.end() ? std::string_view(stand_in->second) : graph_.name_of(value);
}

void RegionWriter::write_graph(Message& parent, FieldNumber number) {
  parent.message(number, extra_.leftovers, [&](Message& out) {
    write_nodes(out, graph_proto::kNode);
    if (id_ == graph_.main()) initializers_.insert(initializers_.end(), context_.lifted.begin(), context_.lifted.end());
    out.text(graph_proto::kName, region_.name.empty() && !context_.as_read ? "graph" : region_.name);
    write_initializers(out);
    write_inputs(out);
    write_outputs(out);
    write_value_infos(out, graph_proto::kValueInfo);
    write_sparse_initializers(out);
  });
}

void RegionWriter::write_function(Message& model, std::span<const OpsetImport> opsets) {
  model.message(model_proto::kFunction, extra_.leftovers, [&](Message& out) {
    out.text(function_proto::kName, region_.name);
    for (const ValueId input : region_.inputs) out.bytes(function_proto::kInput, graph_.name_of(input));
    for (const ValueId output : graph_.outputs(id_)) out.bytes(function_proto::kOutput, graph_.name_of(output));
    write_nodes(out, function_proto::kNode);
    write_opsets(out, function_proto::kOpsetImport, opsets, extra_.opsets);
    if (context_.as_read || context_.ir_version >= kIrWithFunctionValueInfo) {
      write_value_infos(out, function_proto::kValueInfo);
    }
  });
}

void RegionWriter::write_nodes(Message& out, FieldNumber number) {
  const BodyWriter write_body = [this](Message& attribute, FieldNumber field, RegionId body) {
    RegionWriter(context_, body).write_graph(attribute, field);
  };
  for (const ValueId constant : constant_nodes_) {
    out.message(number, {}, [&](Message& node) { write_constant_node(node, constant); });
  }
  for (const NodeId id : nodes_) {
    out.message(number, graph_.extra_of(id), [&](Message& node) { write_node(node, graph_[id], write_body); });
  }
}

void RegionWriter::write_node(Message& out, const Node& node, const BodyWriter& write_body) {
  for (const UseId use : node.operands) {
    const ValueId operand = graph_[use].value;
    out.bytes(node_proto::kInput, operand ? graph_.name_of(operand) : "");
  }
  for (const ValueId result : node.results) {
    out.bytes(node_proto::kOutput, graph_[result].kind == ValueKind::omitted ? "" : graph_.name_of(result));
  }
  out.text(node_proto::kName, graph_[node.name]);
  const std::string suffix = overload_suffix(graph_[node.extra]);
  std::string_view op_type = graph_[node.op].name;
  if (op_type.ends_with(suffix)) op_type.remove_suffix(suffix.size());
  if (op_type.empty() && !context_.as_read) throw Malformed("a node's operator has no name");
  out.text(node_proto::kOpType, op_type);
  for (const Attribute& attribute : graph_[node.attributes])
    write_attribute(out, attribute, context_.tensors, write_body);
  out.text(node_proto::kDomain, graph_[node.op].domain);
}

void RegionWriter::write_constant_node(Message& out, ValueId id) {
  const Value& constant = graph_[id];
  const bool is_copy = context_.stand_ins.contains(id);
  if (is_copy) out.bytes(node_proto::kInput, stored_name(id));
  out.bytes(node_proto::kOutput, graph_[constant.name]);
  if (is_copy) return out.bytes(node_proto::kOpType, "Identity");
  out.bytes(node_proto::kOpType, "Constant");
  write_attribute(out, {.name = "value", .value = graph_[constant.data]}, context_.tensors, {});
}

void RegionWriter::write_initializers(Message& out) {
  for (const ValueId id : initializers_) {
    const Value& value = graph_[id];
    const ValueExtra extra = extra_of(graph_, value);
    if (value.data) {
      context_.tensors.write(out, graph_proto::kInitializer, graph_[value.data], extra.tensor, stored_name(id));
    } else if (!extra.opaque_initializer.empty()) {
      write_opaque(out, graph_proto::kInitializer, extra.opaque_initializer, id);
    }
  }
}

void RegionWriter::write_sparse_initializers(Message& out) const {
  for (const ValueId id : initializers_) {
    const std::string_view sparse = extra_of(graph_, graph_[id]).sparse_initializer;
    if (sparse.empty() || graph_[id].data) continue;
    out.message(graph_proto::kSparseInitializer, sparse, [&](Message& inner) {
      if (!context_.as_read)
        write_opaque(inner, sparse_tensor_proto::kValues, bytes_of(sparse, sparse_tensor_proto::kValues), id);
    });
  }
}

void RegionWriter::write_opaque(Message& out, FieldNumber number, std::string_view tensor, ValueId value) const {
  out.message(number, tensor, [&](Message& inner) {
    if (!context_.as_read) inner.bytes(tensor_proto::kName, graph_.name_of(value));
  });
}

void RegionWriter::write_inputs(Message& out) const {
  const std::vector<ValueId> made_by_nodes = sorted(constant_nodes_);
  for (const ValueId id : region_.inputs) {
    const Value& value = graph_[id];
    if (!value.alive || value.region != id_ || std::ranges::binary_search(made_by_nodes, id)) continue;
    // The oldest files had to list their constants here. In a newer one that would let callers override them.
    if (value.kind == ValueKind::constant && context_.ir_version >= kIrWithOverridableInitializers) continue;
    write_interface(out, graph_proto::kInput, value, extra_of(graph_, value).info);
  }
  if (context_.as_read || context_.ir_version >= kIrWithOverridableInitializers) return;
  for (const ValueId id : initializers_) {
    const Value& value = graph_[id];
    if (value.kind == ValueKind::constant && !is_input(id)) {
      write_value_info(out, graph_proto::kInput, stored_name(id), type_of(graph_[value.data]), {});
    }
  }
}

void RegionWriter::write_outputs(Message& out) const {
  const std::vector<ValueId> outputs = graph_.outputs(id_);
  // The main graph's outputs keep their names, but may be chosen anew. A body's keep their positions.
  const bool positions_hold = outputs.size() == extra_.outputs.size() && (context_.as_read || id_ != graph_.main());
  std::map<std::string_view, std::string_view> by_name;
  for (const std::string_view info : extra_.outputs) by_name.emplace(bytes_of(info, value_info_proto::kName), info);
  for (size_t position = 0; position < outputs.size(); ++position) {
    const Value& value = graph_[outputs[position]];
    const auto named = by_name.find(graph_[value.name]);
    const std::string_view own = named != by_name.end() ? named->second : extra_of(graph_, value).info;
    write_interface(out, graph_proto::kOutput, value, positions_hold ? extra_.outputs[position] : own);
  }
}

void RegionWriter::write_interface(Message& out, FieldNumber number, const Value& value,
                                   std::string_view stored) const {
  if (context_.as_read && !stored.empty()) {
    out.bytes(number, stored);
  } else if (value.data && graph_[value.stated].element == ElementType::unknown) {
    write_value_info(out, number, graph_[value.name], type_of(graph_[value.data]), stored);
  } else {
    write_value_info(out, number, graph_[value.name], graph_[value.stated], stored);
  }
}

void RegionWriter::write_value_infos(Message& out, FieldNumber number) const {
  if (context_.as_read) {
    for (const std::string_view info : extra_.value_infos) out.bytes(number, info);
    return;
  }
  const auto write = [&](ValueId id) {
    const Value& value = graph_[id];
    const std::string_view foreign_type = extra_of(graph_, value).info;
    if (graph_[value.stated].element == ElementType::unknown && foreign_type.empty()) return;
    write_value_info(out, number, graph_[value.name], graph_[value.stated], foreign_type);
  };
  // A function has no other place for the types of its inputs and outputs.
  const bool is_function = !region_.parent && id_ != graph_.main();
  if (is_function) std::ranges::for_each(region_.inputs, write);
  for (const NodeId node : nodes_) {
    for (const ValueId id : graph_[node].results) {
      if (graph_[id].kind != ValueKind::omitted && (is_function || !is_output(id))) write(id);
    }
  }
}

}  // namespace regraft::engine::onnx
