#include "engine/formats/document/dump.hpp"

#include <fmt/format.h>

#include <set>

#include "engine/formats/document/elements.hpp"
#include "engine/formats/document/extras.hpp"
#include "engine/formats/document/labels.hpp"
#include "engine/formats/document/spelling.hpp"
#include "engine/graph/order.hpp"
#include "regraft/error.hpp"

namespace regraft::engine::document {
namespace {

constexpr size_t kMostElementsShown = 16;
constexpr size_t kMostElementsListed = 64;
constexpr size_t kLongestKey = 128;  // YAML allows 1024 characters, escapes included.

void add_unless_empty(Item& mapping, std::string_view key, Item collection) {
  if (!collection.items.empty()) mapping.add(key, std::move(collection));
}

/// A mapping that has nothing but its first key is written as that key's value.
Item shortened(Item mapping) {
  return mapping.items.size() == 1 ? std::move(mapping.items.front()) : std::move(mapping);
}

class Dumper {
 public:
  Dumper(const Graph& graph, Detail detail, const StoreTensor& store)
      : graph_(graph), is_whole_(detail == Detail::whole), store_(store) {}

  Item model() {
    Item model = Item::map("dialect", Item::string(graph_.dialect));
    std::ranges::move(region(graph_.main()).items, std::back_inserter(model.items));
    Item functions = Item::list();
    for (const RegionId function : std::span(graph_.roots()).subspan(1)) functions.items.push_back(region(function));
    add_unless_empty(model, "functions", std::move(functions));
    keep_extra(model, graph_.extra, Owner::model);
    return model;
  }

 private:
  void keep_extra(Item& mapping, std::string_view extra, Owner owner) const {
    if (is_whole_) add_extra(mapping, extra, graph_.dialect, owner);
  }

  [[nodiscard]] Item type(const TensorType& type) const { return Item::string(spell_type(type, !is_whole_)); }

  Item references(std::span<const ValueId> values) {
    Item ids = Item::list();
    ids.items.reserve(values.size());
    for (const ValueId value : values) ids.items.push_back(value ? Item::string(labels_[value]) : Item());
    return ids;
  }

  /// An unedited graph keeps the order of its file, even one in which a node comes before its operands.
  [[nodiscard]] std::vector<NodeId> nodes_of(RegionId id) const {
    if (graph_.edited || !is_whole_) return schedule(graph_, id);
    std::vector<NodeId> nodes = graph_[id].nodes;
    std::erase_if(nodes, [&](NodeId node) { return !graph_[node].alive; });
    return nodes;
  }

  Item region(RegionId id) {
    const Region& region = graph_[id];
    const std::vector<NodeId> nodes = nodes_of(id);
    labels_.enter(graph_, id, nodes);
    Item mapping = Item::map();
    if (!region.name.empty()) mapping.add("name", Item::string(region.name));
    add_unless_empty(mapping, "opsets", opsets(region));
    add_unless_empty(mapping, "inputs", inputs(id));
    add_unless_empty(mapping, "constants", constants(region));
    Item listed = Item::list();
    for (const NodeId each : nodes) listed.items.push_back(node(each));
    add_unless_empty(mapping, "nodes", std::move(listed));
    mapping.add("outputs", references(graph_.outputs(id)));
    keep_extra(mapping, region.extra, owner_of(graph_, id));
    labels_.leave();
    return mapping;
  }

  static Item opsets(const Region& region) {
    Item listed = Item::list();
    for (const auto& [domain, version] : region.opsets) {
      Item opset = Item::map();
      if (!domain.empty()) opset.add("domain", Item::string(domain));
      opset.add("version", Item::word(std::to_string(version)));
      listed.items.push_back(shortened(std::move(opset)));
    }
    return listed;
  }

  Item inputs(RegionId id) {
    const std::set<ValueId> stored(graph_[id].stored.begin(), graph_[id].stored.end());
    Item listed = Item::list();
    for (const ValueId input : graph_[id].inputs) {
      if (!graph_[input].alive || graph_[input].region != id) continue;
      listed.items.push_back(stored.contains(input) ? Item::map("stored", Item::string(labels_[input]))
                                                    : shortened(definition(input)));
    }
    return listed;
  }

  Item constants(const Region& region) {
    Item listed = Item::list();
    for (const ValueId id : region.stored) {
      const Value& value = graph_[id];
      if (!value.alive) continue;
      Item& constant = listed.items.emplace_back(definition(id));
      if (value.kind != ValueKind::constant) constant.add("variable", Item::word("true"));
      if (value.data) add_tensor(constant, graph_[value.data]);
    }
    return listed;
  }

  Item definition(ValueId id) {
    const Value& value = graph_[id];
    Item mapping = Item::map("id", Item::string(labels_[id]));
    const bool is_obvious = !is_whole_ && value.data && graph_[value.stated] == type_of(graph_[value.data]);
    if (value.stated && !is_obvious) mapping.add("type", type(graph_[value.stated]));
    if (value.name && is_anonymous(labels_[id])) mapping.add("name", Item::string(graph_[value.name]));
    if (is_whole_ && value.pinned) mapping.add("pinned", Item::word("true"));
    keep_extra(mapping, graph_[value.extra], Owner::value);
    return mapping;
  }

  Item node(NodeId id) {
    const Node& node = graph_[id];
    Item mapping = results(node);
    const Operator& op = graph_[node.op];
    const bool is_ambiguous = op.name.find('.') != std::string_view::npos;
    mapping.add("op", Item::string(is_ambiguous ? std::string(op.name) : qualified_name(op)));
    if (is_ambiguous) mapping.add("domain", Item::string(op.domain));
    if (op.version != usual_version(graph_[graph_.root_of(node.region)], op.domain)) {
      mapping.add("version", Item::word(std::to_string(op.version)));
    }
    if (node.name) mapping.add("name", Item::string(graph_[node.name]));
    add_unless_empty(mapping, "inputs", references(graph_.operands(id)));
    add_unless_empty(mapping, "attributes", attributes(id));
    keep_extra(mapping, graph_[node.extra], Owner::node);
    return mapping;
  }

  Item results(const Node& node) {
    Item listed = Item::list();
    for (const ValueId result : node.results) {
      listed.items.push_back(graph_[result].kind == ValueKind::omitted ? Item() : definition(result));
    }
    if (listed.items.size() == 1) {
      Item& only = listed.items.front();
      if (only.items.size() == (only.find("type") != nullptr ? 2U : 1U)) return std::move(only);
    }
    for (Item& result : listed.items) result = shortened(std::move(result));
    return Item::map("results", std::move(listed));
  }

  Item attributes(NodeId node) {
    Item mapping = Item::map();
    std::set<std::string> keys;
    // Only ONNX files store what an empty list is a list of. Any other reader is better served by `[]`.
    const bool needs_kinds = is_whole_ && graph_.dialect == "onnx";
    for (const Attribute& attribute : graph_.attributes_of(node)) {
      const List* items = attribute.value.get_if<List>();
      const bool hides_kind = needs_kinds && items != nullptr && items->empty() && attribute.item_kind != Kind::any;
      Item entry = Item::map("value", hides_kind ? Item::map("empty", Item::string(to_text(Sort{attribute.item_kind})))
                                                 : datum(attribute.value, node));
      std::string key(attribute.name.size() <= kLongestKey && is_utf8(attribute.name) ? attribute.name : "_");
      while (!keys.insert(key).second) key = fmt::format("{}_{}", key, keys.size());
      if (key != attribute.name) entry.add("name", Item::string(attribute.name));
      keep_extra(entry, attribute.extra, Owner::attribute);
      mapping.add(key, shortened(std::move(entry)));
    }
    return mapping;
  }

  Item datum(const Datum& value, NodeId node) {
    if (value.is<None>()) return {};
    if (value.is<Unknown>()) return Item::map("unknown", Item::word("true"));
    if (const auto* truth = value.get_if<bool>()) return Item::word(*truth ? "true" : "false");
    if (const auto* integer = value.get_if<int64_t>()) return Item::word(std::to_string(*integer));
    if (const auto* real = value.get_if<double>()) {
      return Item::word(is_whole_ ? spell_float(*real) : spell_short_float(*real));
    }
    if (const auto* text = value.get_if<std::string>()) return Item::string(*text);
    if (const auto* element = value.get_if<ElementType>()) return Item::map("type", type({.element = *element}));
    if (const auto* tensor_type = value.get_if<TensorType>()) return Item::map("type", type(*tensor_type));
    if (const auto* body = value.get_if<RegionId>()) return Item::map("graph", region(*body));
    if (const auto* tensor = value.get_if<Tensor>()) {
      Item mapping = Item::map();
      add_tensor(mapping, *tensor);
      return mapping;
    }
    if (const auto* items = value.get_if<List>()) {
      Item listed = Item::list();
      for (const Datum& item : *items) listed.items.push_back(datum(item, node));
      return listed;
    }
    if (is_whole_) throw Error(fmt::format("{} has an attribute that is no constant", describe(graph_, node)));
    return Item::word(value.is<Dim>() ? value.as<Dim>().text() : labels_[value.as<ValueId>()]);
  }

  void add_tensor(Item& mapping, const Tensor& tensor) const {
    mapping.add("tensor", type(type_of(tensor)));
    const bool is_listed = is_whole_ ? tensor.count() <= kMostElementsListed || tensor.type() == ElementType::string
                                     : tensor.count() <= kMostElementsShown;
    if (std::optional<Item> elements = is_listed ? dump_elements(tensor) : std::nullopt) {
      mapping.add("elements", std::move(*elements));
    } else if (store_) {
      store_(tensor, mapping);
    }
  }

  const Graph& graph_;
  bool is_whole_;
  const StoreTensor& store_;
  Labels labels_;
};

}  // namespace

Item dump(const Graph& graph, Detail detail, const StoreTensor& store) { return Dumper(graph, detail, store).model(); }

int usual_version(const Region& root, std::string_view domain) {
  const auto found = std::ranges::find(root.opsets.rbegin(), root.opsets.rend(), domain, &OpsetImport::domain);
  return found == root.opsets.rend() ? 1 : found->version;
}

}  // namespace regraft::engine::document
