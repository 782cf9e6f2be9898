#include "engine/formats/document/attributes.hpp"

#include <fmt/format.h>

#include "engine/formats/document/extras.hpp"
#include "engine/formats/document/fields.hpp"
#include "engine/formats/document/spelling.hpp"

namespace regraft::engine::document {
namespace {

using Form = Item::Form;

Kind kind_of(const Datum& value) {
  if (value.is<bool>()) return Kind::boolean;
  if (value.is<int64_t>()) return Kind::integer;
  if (value.is<double>()) return Kind::real;
  if (value.is<std::string>()) return Kind::string;
  if (value.is<ElementType>()) return Kind::element_type;
  if (value.is<TensorType>()) return Kind::tensor_type;
  if (value.is<Tensor>()) return Kind::tensor;
  return value.is<RegionId>() ? Kind::body : Kind::any;
}

Kind kind_named(const Item& name) {
  const std::string text = text_of(name);
  for (uint8_t code = 0; code <= static_cast<uint8_t>(Kind::body); ++code) {
    if (to_text(Sort{Kind{code}}) == text) return Kind{code};
  }
  throw Mistake(name.offset, fmt::format("expected a kind such as `int`, `float` or `string`, not {}", cite(text)));
}

/// `any` unless the items are all of one kind.
Kind common_kind(const List& items) {
  const auto differ = [](const Datum& a, const Datum& b) { return kind_of(a) != kind_of(b); };
  return items.empty() || std::ranges::adjacent_find(items, differ) != items.end() ? Kind::any : kind_of(items.front());
}

Datum tagged_value(const Item& mapping, const AttributeParts& parts) {
  if (mapping.find("tensor") != nullptr) return parts.tensor(mapping);
  check_keys(mapping, "an attribute's value", {"tensor", "graph", "type", "empty", "float", "base64", "unknown"});
  if (mapping.items.empty()) throw Mistake(mapping.offset, "an attribute's value cannot be an empty mapping");
  const Item& content = mapping.items.front();
  if (mapping.items.size() > 1) check_not_both(mapping, content.key, mapping.items[1].key);
  if (content.key == "graph") return parts.body(content);
  if (content.key == "empty") return List();
  if (content.key == "float") return float_of(mapping);
  if (content.key == "base64") return text_of(mapping);
  if (content.key == "unknown") return Unknown();
  TensorType type = tensor_type_of(content);
  return type.shape ? Datum(std::move(type)) : Datum(type.element);
}

Datum value_of(const Item& item, const AttributeParts& parts, size_t depth) {
  if (item.is(Form::null)) return None();
  if (item.is_scalar()) return scalar_of(item);
  if (item.is(Form::map)) return tagged_value(item, parts);
  if (depth == kDeepestList) throw Mistake(item.offset, fmt::format("lists nest more than {} deep", kDeepestList));
  List items;
  for (const Item& each : item.items) items.push_back(value_of(each, parts, depth + 1));
  if (std::ranges::any_of(items, &Datum::is<RegionId>) && (depth > 0 || common_kind(items) != Kind::body)) {
    throw Mistake(item.offset, "a list of graphs can hold nothing else, and cannot lie in another list");
  }
  return items;
}

Attribute attribute_of(Graph& graph, const Item& entry, const AttributeParts& parts) {
  Attribute attribute{.name = graph.intern(entry.key)};
  const Item* value = &entry;
  if (const Item* wrapped = entry.find("value")) {
    check_keys(entry, "an attribute", {"value", "name", "extra"});
    if (const Item* name = entry.find("name")) attribute.name = graph.intern(text_of(*name));
    attribute.extra = graph.intern(extra_in(entry, graph.dialect, Owner::attribute));
    value = wrapped;
  }
  attribute.value = value_of(*value, parts, 0);
  if (const List* items = attribute.value.get_if<List>()) {
    const Item* stated = value->find("empty");
    attribute.item_kind = stated != nullptr ? kind_named(*stated) : common_kind(*items);
  }
  return attribute;
}

}  // namespace

std::vector<Attribute> load_attributes(Graph& graph, const Item& node, const AttributeParts& parts) {
  std::vector<Attribute> attributes;
  for (const Item& entry : entries_at(node, "attributes")) attributes.push_back(attribute_of(graph, entry, parts));
  return attributes;
}

}  // namespace regraft::engine::document
