#include "engine/author/notation.hpp"

#include <fmt/format.h>

#include <cmath>

#include "engine/formats/document/spelling.hpp"
#include "engine/language/conversion.hpp"
#include "grammar/diagnostics.hpp"

namespace regraft::engine {
namespace {

std::string float_text(double number, ElementType type) {
  if (std::isnan(number)) return "nan";
  return type == ElementType::f64 ? document::spell_float(number) : document::spell_short_float(number);
}

std::string list_text(const List& items, size_t most, const auto& text_of) {
  std::vector<std::string> texts;
  for (const Datum& item : std::span(items).first(std::min(items.size(), most))) texts.push_back(text_of(item));
  if (items.size() > most) texts.emplace_back("...");
  return fmt::format("[{}]", fmt::join(texts, ", "));
}

bool is_brief(const Tensor& tensor) { return tensor.rank() <= 1 && tensor.count() <= Notation().most_items; }

}  // namespace

std::string name_text(std::string_view name) {
  const auto is_plain = [](char each) {
    return document::is_word_character(each) || std::string_view("/.:-").find(each) != std::string_view::npos;
  };
  const bool is_word = !name.empty() && std::ranges::all_of(name, is_plain) && !document::looks_like_float(name);
  return is_word ? std::string(name) : document::quote(name);
}

std::string shortened(std::string text, size_t width) {
  std::string_view rest = text;
  for (size_t count = 0; count < width && !rest.empty(); ++count) document::take_character(rest);
  return rest.size() <= 3 ? text : text.substr(0, text.size() - rest.size()) + "...";
}

std::string json_text(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    const std::string_view before = text;
    valid += document::take_character(text) ? before.substr(0, before.size() - text.size()) : "\uFFFD";
  }
  return document::quote(valid);
}

std::string Notation::text(const Datum& datum) const {
  if (datum.is<None>()) return "none";
  if (const auto* flag = datum.get_if<bool>()) return fmt::to_string(*flag);
  if (const auto* integer = datum.get_if<int64_t>()) return fmt::to_string(*integer);
  if (const auto* real = datum.get_if<double>()) return float_text(*real, ElementType::f32);
  if (const auto* string = datum.get_if<std::string>()) return document::quote(*string);
  if (const auto* element = datum.get_if<ElementType>()) return std::string(traits(*element).name);
  if (const auto* type = datum.get_if<TensorType>()) return document::spell_type(*type, /*with_formulas=*/true);
  if (const auto* size = datum.get_if<Dim>()) {
    const std::string quoted = document::quote(size->text());
    return quoted.find('\\') == std::string::npos ? size->text() : quoted;
  }
  if (const auto* id = datum.get_if<ValueId>()) return value(*id);
  if (const auto* region = datum.get_if<RegionId>()) return body(*region);
  if (const auto* items = datum.get_if<List>())
    return list_text(*items, most_items, [&](const Datum& item) { return text(item); });
  if (const auto* tensor = datum.get_if<Tensor>())
    return fmt::format("tensor({}, {})", to_text(type_of(*tensor)), elements(*tensor));
  return "?";
}

std::string Notation::elements(const Tensor& tensor) const {
  const Datum all = tensor.count() <= most_items ? elements_of(tensor) : Datum();
  if (!all.is<List>()) return "...";
  const List& items = all.as<List>();
  const auto text_of = [&](const Datum& item) {
    return item.is<double>() ? float_text(item.as<double>(), tensor.type()) : text(item);
  };
  const bool is_filled =
      !is_brief(tensor) && !items.empty() && std::ranges::count(items, items[0]) == std::ssize(items);
  return tensor.rank() == 0 || is_filled ? text_of(items[0]) : list_text(items, most_items, text_of);
}

std::string Notation::brief(const Tensor& tensor) const { return is_brief(tensor) ? elements(tensor) : text(tensor); }

StepNode Notation::node(const Graph& graph, NodeId id) const {
  const Node& own = graph[id];
  StepNode made{name_text(qualified_name(graph[own.op]))};
  for (const ValueId operand : graph.operands(id)) made.operands.push_back(operand ? value(operand) : "none");
  for (const Attribute& attribute : graph[own.attributes])
    made.attributes.push_back(fmt::format("{}: {}", name_text(attribute.name), text(attribute.value)));
  for (const ValueId result : own.results)
    made.results.push_back(graph[result].kind == ValueKind::omitted ? "_" : value(result));
  return made;
}

std::string call_text(const StepNode& node) {
  const std::string call = fmt::format("{}({})", node.op, fmt::join(node.operands, ", "));
  return node.attributes.empty() ? call : fmt::format("{} {{{}}}", call, fmt::join(node.attributes, ", "));
}

std::string tuple_text(const std::vector<std::string>& items) {
  return items.size() == 1 ? items.front() : fmt::format("({})", fmt::join(items, ", "));
}

std::string label_of(const Graph& graph, ValueId value) {
  const Value& own = graph[value];
  if (own.kind == ValueKind::constant && (!own.name || is_brief(graph[own.data])))
    return Notation().brief(graph[own.data]);
  return own.name ? name_text(graph[own.name]) : fmt::format("%{}", value.index());
}

std::string detailed_text(const Knowledge& known, const Datum& datum) {
  const auto detailed = [&](ValueId value) {
    const ValueFacts& facts = known[value];
    const std::string_view name = known.graph().name_of(value);
    std::string text = Notation().text(facts.type);
    if (!name.empty()) text = fmt::format("{}: {}", name_text(name), text);
    if (facts.constant) return fmt::format("{} = {}", text, Notation().elements(facts.constant));
    return facts.elements.is<List>() ? fmt::format("{} = {}", text, Notation().text(facts.elements)) : text;
  };
  return Notation{detailed}.text(datum);
}

NodeName name_of(const Graph& graph, NodeId node) {
  const Node& own = graph[node];
  const std::string op = qualified_name(graph[own.op]);
  const std::string name(!own.name && !own.results.empty() ? graph.name_of(own.results[0]) : graph[own.name]);
  return {op, name, name.empty() || name == op ? name_text(op) : fmt::format("{} {}", name_text(op), name_text(name))};
}

NodeId node_named(const Graph& graph, std::string_view name) {
  std::vector<std::string_view> names;
  std::vector<NodeId> owners;
  const auto add = [&](std::string_view own, NodeId node) {
    if (own.empty() || !node || !graph[node].alive) return;
    names.push_back(own);
    owners.push_back(node);
  };
  for (const NodeId node : graph.node_ids()) add(graph.name_of(node), node);
  for (const ValueId value : graph.value_ids()) add(graph.name_of(value), graph[value].producer);
  if (const auto found = std::ranges::find(names, name); found != names.end()) return owners[found - names.begin()];
  std::erase_if(names, [](std::string_view each) { return name_text(each) != each; });
  throw Error(fmt::format("there is no node {}{}", document::quote(name), syntax::did_you_mean(name, names)));
}

}  // namespace regraft::engine
