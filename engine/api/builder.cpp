#include <fmt/format.h>

#include <algorithm>
#include <regraft/builder.hpp>

#include "engine/api/handles.hpp"
#include "engine/api/literals.hpp"
#include "engine/graph/opsets.hpp"

namespace regraft {
namespace {

using detail::Handles;
using engine::RegionId;
using engine::ValueId;

std::set<std::string_view>& taken_names(Model::State& state) {
  if (!state.taken_names) {
    state.taken_names.emplace();
    for (const ValueId id : state.graph.value_ids()) {
      const engine::Value& value = state.graph[id];
      if (value.alive && state.graph.root_of(value.region) == state.graph.main())
        state.taken_names->insert(state.graph[value.name]);
    }
  }
  return *state.taken_names;
}

void require_free(Model::State& state, const std::string& name) {
  if (!name.empty() && taken_names(state).contains(name)) throw Error(fmt::format("the name {:?} is taken", name));
}

ValueRef named(Model::State& state, ValueId value, std::string name = {}) {
  std::set<std::string_view>& taken = taken_names(state);
  taken.erase(state.graph.name_of(value));
  for (size_t number = value.index(); name.empty() || taken.contains(name); ++number) name = fmt::format("_{}", number);
  state.graph[value].name = state.graph.store(name);
  taken.insert(state.graph.name_of(value));
  state.graph.edited = true;
  return Handles::make<ValueRef>(&state, value);
}

engine::TensorType to_engine(const ValueType& type) {
  engine::TensorType converted{type.element.empty() ? engine::ElementType::unknown : element_type_of(type.element)};
  if (!type.shape) return converted;
  converted.shape.emplace();
  for (const Size& size : *type.shape) {
    const auto* number = std::get_if<int64_t>(&size);
    const auto* name = std::get_if<std::string>(&size);
    if (number != nullptr && *number < 0) throw Error(fmt::format("a size cannot be {}; name it instead", *number));
    engine::Dim& dim = converted.shape->emplace_back();
    if (number != nullptr) dim = *number;
    if (name != nullptr && !name->empty() && *name != "?") dim = engine::Dim::named(*name);
  }
  return converted;
}

ValueId visible_id(const Model::State& state, RegionId region, const ValueRef& value) {
  const ValueId id = Handles::id_of(value);
  if (!id) return id;
  if (Handles::state_of(value) != &state) throw Error("a value belongs to another model");
  const engine::Value& own = state.graph[id];
  if (!own.alive || own.kind == engine::ValueKind::omitted) throw Error("a value is omitted, or has been removed");
  if (!state.graph.encloses(own.region, region))
    throw Error(fmt::format("{:?} lies within another body", state.graph[own.name]));
  return id;
}

std::optional<int> imported_version(const engine::Graph& graph, std::string_view domain) {
  return engine::find_opset(graph[graph.main()].opsets, domain);
}

}  // namespace

Builder::Builder(Model& model) : Builder(Handles::make<Builder>(model.state_.get(), model.state_->graph.main())) {}

void Builder::import_opset(const std::string& domain, int version) {
  engine::Graph& graph = state_->graph;
  const std::optional<int> imported = imported_version(graph, domain);
  if (imported.value_or(version) != version) {
    throw Error(fmt::format("the domain {:?} is already imported at version {}", domain, *imported));
  }
  if (!imported) graph[graph.main()].opsets.push_back({graph.intern(domain), version});
}

ValueRef Builder::input(const std::string& name, const ValueType& type) {
  require_free(*state_, name);
  engine::TensorType stated = to_engine(type);
  const ValueId input = state_->graph.add_input(RegionId(index_));
  state_->graph[input].stated = state_->graph.store(std::move(stated));
  return named(*state_, input, name);
}

ValueRef Builder::constant(const Tensor& contents, const std::string& name) {
  require_free(*state_, name);
  return named(*state_, state_->graph.add_stored(RegionId(index_), to_engine(contents)), name);
}

NodeRef Builder::node(const std::string& op, const std::vector<ValueRef>& operands,
                      const std::map<std::string, Literal>& attributes, const NodeOptions& options) {
  engine::Graph& graph = state_->graph;
  const RegionId region(index_);
  const size_t dot = op.rfind('.');
  const std::string domain = dot == std::string::npos ? "" : op.substr(0, dot);
  const std::string name = op.substr(dot + 1);
  if (name.empty()) throw Error(fmt::format("{:?} names no operator", op));

  std::vector<ValueId> ids;
  ids.reserve(operands.size());
  for (const ValueRef& operand : operands) ids.push_back(visible_id(*state_, region, operand));
  std::vector<engine::Attribute> converted;
  for (const auto& [key, literal] : attributes) {
    if (options.bodies.contains(key)) throw Error(fmt::format("{:?} is both an attribute and a body", key));
    if (std::holds_alternative<std::monostate>(literal)) continue;
    const auto* items = std::get_if<Literal::List>(&literal);
    const bool is_empty_list = items != nullptr && items->empty();
    converted.push_back(
        {graph.intern(key), to_engine(literal), is_empty_list ? engine::Kind::integer : engine::Kind::any});
  }

  const int version = imported_version(graph, domain).value_or(1);
  const engine::OperatorId op_id = graph.intern(engine::Operator{domain, name, version});
  try {
    for (const auto& [key, fill] : options.bodies) {
      const RegionId body = graph.add_region(region);
      converted.push_back({graph.intern(key), body});
      auto inner = Handles::make<Builder>(state_, body);
      fill(inner);
    }
  } catch (...) {
    // A body goes with its owner.
    std::vector<ValueId> released;
    graph.remove_node(graph.add_node(region, op_id, {}, 0, std::move(converted)), released);
    state_->taken_names.reset();
    throw;
  }
  if (!imported_version(graph, domain)) import_opset(domain, version);
  const engine::NodeId node = graph.add_node(region, op_id, ids, options.results, std::move(converted));
  graph[node].name = graph.store(options.name);
  graph.edited = true;
  for (const ValueId result : graph[node].results) named(*state_, result);
  return Handles::make<NodeRef>(state_, node);
}

void Builder::output(const std::string& name, ValueRef value, const ValueType& type) {
  engine::Graph& graph = state_->graph;
  const RegionId region(index_);
  const ValueId id = visible_id(*state_, region, value);
  if (!id || graph[id].region != region) throw Error("an output must be a value of its own graph or body");
  engine::Value& own = graph[id];
  const engine::TypeId stated = type == ValueType() ? own.stated : graph.store(to_engine(type));
  if (!name.empty() && name != graph[own.name]) {
    if (own.kind == engine::ValueKind::input || own.pinned || own.sink_use_count > 0) {
      throw Error(
          fmt::format("{:?} cannot be renamed to {:?}: it is an input or an output already", graph[own.name], name));
    }
    require_free(*state_, name);
    named(*state_, id, name);
  }
  own.stated = stated;
  std::vector<ValueId> outputs = graph.outputs(region);
  outputs.push_back(id);
  graph.set_outputs(region, outputs);
  graph.edited = true;
}

}  // namespace regraft
