#include "engine/formats/document/load.hpp"

#include <fmt/format.h>

#include <set>

#include "engine/formats/document/attributes.hpp"
#include "engine/formats/document/dump.hpp"
#include "engine/formats/document/extras.hpp"
#include "engine/formats/document/fields.hpp"
#include "engine/formats/document/scopes.hpp"
#include "engine/formats/document/spelling.hpp"
#include "engine/graph/order.hpp"

namespace regraft::engine::document {
namespace {

using Form = Item::Form;

Keys operator+(Keys keys, const Keys& more) {
  keys.insert(keys.end(), more.begin(), more.end());
  return keys;
}

struct Schema {
  Keys body{"name", "inputs", "constants", "nodes", "outputs", "extra"};
  Keys function = body + Keys{"opsets"};
  Keys model = Keys{"regraft", "dialect"} + function + Keys{"functions", "data", "unedited", "model_extra"};
  Keys value{"id", "type", "name", "pinned", "extra"};
  Keys tensor{"tensor", "elements", "bytes", "offset"};
  Keys constant = value + tensor + Keys{"variable"};
  Keys node{"id", "type", "results", "op", "inputs", "attributes", "name", "domain", "version", "extra"};
};

/// Whether it is only an id, where a mapping could say more.
bool is_id(const Item& item) { return !item.is(Form::map) || item.find("base64") != nullptr; }

class Loader {
 public:
  Loader(const Item& model, const DataSource& data) : data_(data) {
    check_keys(model, "a graph file", keys_.model);
    graph_.dialect = graph_.intern(text_of(required(model, "a graph file", "dialect")));
    graph_.extra = graph_.intern(extra_in(model, graph_.dialect, Owner::model));
    region(graph_.main(), model);
    for (const Item& function : list_at(model, "functions")) {
      check_keys(function, "a function", keys_.function);
      region(graph_.add_region({}), function);
    }
    scopes_.connect_all();
    check_for_cycles();
  }

  Graph take() { return std::move(graph_); }

 private:
  static std::string text_at(const Item& mapping, std::string_view key) {
    const Item* found = mapping.find(key);
    return found != nullptr ? std::string(text_of(*found)) : std::string();
  }

  void region(RegionId id, const Item& mapping) {
    graph_[id].name = graph_.intern(text_at(mapping, "name"));
    graph_[id].extra = graph_.intern(extra_in(mapping, graph_.dialect, owner_of(graph_, id)));
    for (const Item& each : list_at(mapping, "opsets")) graph_[id].opsets.push_back(opset(each));
    for (const Item& each : list_at(mapping, "constants")) constant(id, each);
    inputs(id, list_at(mapping, "inputs"));
    for (const Item& each : list_at(mapping, "nodes")) node(id, each, /*is_operand=*/false);

    required(mapping, "a graph", "outputs");
    const std::span<const Item> outputs = list_at(mapping, "outputs");
    for (const Item& output : outputs) {
      if (output.is(Form::null)) throw Mistake(output.offset, "an output cannot be omitted");
    }
    graph_.set_outputs(id, inline_operands(id, outputs));
    connect_later(graph_[id].sink, outputs);
  }

  RegionId body(RegionId parent, const Item& mapping) {
    if (++depth_ > kDeepestBody)
      throw Mistake(mapping.offset, fmt::format("bodies nest more than {} deep", kDeepestBody));
    check_keys(mapping, "a body", keys_.body);
    const RegionId id = graph_.add_region(parent);
    region(id, mapping);
    --depth_;
    return id;
  }

  OpsetImport opset(const Item& item) {
    if (!item.is(Form::map)) return {.version = integer_of<int>(item)};
    check_keys(item, "an opset", {"domain", "version"});
    return {.domain = graph_.intern(text_at(item, "domain")),
            .version = integer_of<int>(required(item, "an opset", "version"))};
  }

  void inputs(RegionId region, std::span<const Item> listed) {
    std::set<ValueId> stored;
    for (const Item& input : listed) {
      const Item* id = input.find("stored");
      if (id == nullptr) {
        definition(graph_.add_input(region), input, "an input");
        continue;
      }
      check_keys(input, "a stored input", {"stored"});
      const std::string text = text_of(*id);
      const ValueId value = scopes_.find_local(region, text);
      if (!value || !std::ranges::binary_search(graph_[region].stored, value)) {
        throw Mistake(id->offset, fmt::format("{} is not among this graph's constants", cite(text)));
      }
      if (!stored.insert(value).second) throw Mistake(id->offset, fmt::format("{} is an input twice", cite(text)));
      graph_[region].inputs.push_back(value);
    }
  }

  void constant(RegionId region, const Item& mapping) {
    check_keys(mapping, "a constant", keys_.constant);
    const bool is_variable = flag_at(mapping, "variable");
    const bool has_data = std::ranges::any_of(keys_.tensor, [&](auto key) { return mapping.find(key) != nullptr; });
    Tensor data = has_data || !is_variable ? load_tensor(mapping, data_) : Tensor();
    const ValueKind kind = is_variable ? ValueKind::input : ValueKind::constant;
    describe_value(graph_.add_stored(region, std::move(data), kind), mapping, "a constant");
  }

  Tensor tensor(const Item& mapping) {
    check_keys(mapping, "a tensor", keys_.tensor);
    return load_tensor(mapping, data_);
  }

  void definition(ValueId value, const Item& item, std::string_view what) {
    if (is_id(item)) return scopes_.define(value, item);
    check_keys(item, what, keys_.value);
    describe_value(value, item, what);
  }

  void describe_value(ValueId id, const Item& mapping, std::string_view what) {
    scopes_.define(id, required(mapping, what, "id"));
    Value& value = graph_[id];
    if (const Item* type = mapping.find("type")) value.stated = graph_.store(tensor_type_of(*type));
    if (mapping.find("name") != nullptr) value.name = graph_.store(text_at(mapping, "name"));
    value.pinned = flag_at(mapping, "pinned");
    value.extra = graph_.store(extra_in(mapping, graph_.dialect, Owner::value));
  }

  OperatorId operator_of(RegionId region, const Item& node) {
    const Item& spelled = required(node, "a node", "op");
    Operator op{.domain = graph_.intern(text_at(node, "domain")), .name = graph_.intern(text_of(spelled))};
    if (const size_t dot = op.name.rfind('.'); dot != std::string_view::npos && node.find("domain") == nullptr) {
      op = {.domain = op.name.substr(0, dot), .name = op.name.substr(dot + 1)};
    }
    const Item* version = node.find("version");
    op.version =
        version != nullptr ? integer_of<int>(*version) : usual_version(graph_[graph_.root_of(region)], op.domain);
    return graph_.intern(op);
  }

  NodeId node(RegionId region, const Item& mapping, bool is_operand) {
    check_keys(mapping, "a node", keys_.node);
    check_not_both(mapping, "results", "id");
    check_not_both(mapping, "results", "type");
    const Item* listed = mapping.find("results");
    if (listed != nullptr && is_operand) throw Mistake(listed->offset, "a node that is an operand has one result");
    if (listed == nullptr && !is_operand) required(mapping, "a node without `results`", "id");
    const std::span<const Item> results = list_at(mapping, "results");
    const std::span<const Item> operands = list_at(mapping, "inputs");

    const OperatorId op = operator_of(region, mapping);
    const std::vector<ValueId> made = inline_operands(region, operands);
    const AttributeParts parts{.tensor = [this](const Item& item) { return tensor(item); },
                               .body = [this, region](const Item& item) { return body(region, item); }};
    const NodeId id = graph_.add_node(region, op, made, listed != nullptr ? results.size() : 1,
                                      load_attributes(graph_, mapping, parts));
    offsets_.grow_to(id) = mapping.offset;
    connect_later(id, operands);

    Node& node = graph_[id];
    node.name = graph_.store(text_at(mapping, "name"));
    node.extra = graph_.store(extra_in(mapping, graph_.dialect, Owner::node));
    if (const Item* only = mapping.find("id")) scopes_.define(node.results[0], *only);
    if (const Item* type = mapping.find("type")) graph_[node.results[0]].stated = graph_.store(tensor_type_of(*type));
    for (size_t position = 0; position < results.size(); ++position) {
      if (results[position].is(Form::null)) {
        graph_[node.results[position]].kind = ValueKind::omitted;
      } else {
        definition(node.results[position], results[position], "a result");
      }
    }
    return id;
  }

  /// Makes the nodes and tensors that are written in an operand's place. Other operands are left as nothing.
  std::vector<ValueId> inline_operands(RegionId region, std::span<const Item> operands) {
    std::vector<ValueId> values;
    for (const Item& operand : operands) {
      if (is_id(operand)) {
        values.emplace_back();
      } else if (operand.find("tensor") != nullptr) {
        values.push_back(graph_.add_stored(region, tensor(operand)));
      } else {
        values.push_back(graph_[node(region, operand, /*is_operand=*/true)].results[0]);
      }
    }
    return values;
  }

  void connect_later(NodeId user, std::span<const Item> operands) {
    for (size_t position = 0; position < operands.size(); ++position) {
      const Item& operand = operands[position];
      if (is_id(operand) && !operand.is(Form::null)) scopes_.connect_later(user, position, operand);
    }
  }

  void check_for_cycles() {
    try {
      for (const NodeId node : graph_.node_ids()) {
        if (graph_[node].is_sink()) schedule(graph_, graph_[node].region);
      }
    } catch (const CycleError& cycle) {
      throw Mistake(offsets_[cycle.node], cycle.what());
    }
  }

  Schema keys_;
  const DataSource& data_;
  Graph graph_{""};
  Scopes scopes_{graph_};
  IdTable<NodeId, size_t> offsets_;
  size_t depth_ = 0;
};

}  // namespace

Graph load(const Item& model, const DataSource& data) { return Loader(model, data).take(); }

}  // namespace regraft::engine::document
