#include "engine/formats/openvino/attributes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>

#include "engine/formats/openvino/leftovers.hpp"
#include "engine/formats/openvino/text.hpp"
#include "engine/formats/openvino/types.hpp"

namespace regraft::engine::openvino {
namespace {

using Names = std::initializer_list<std::string_view>;

/// These may be spelled as digits.
const Names kBooleans{"exclude_pad",  "input_as_shape", "keep_dims",   "m_pythondiv", "normalize_variance",
                      "special_zero", "transpose_a",    "transpose_b", "use_init_val"};
/// OpenVINO reads these in any case. Rules see them in small letters.
const Names kChoices{"auto_broadcast", "auto_pad", "pad_mode", "reduction", "rounding_type"};
const Names kTypes{"destination_type", "index_element_type", "output_type"};

constexpr const char* kDecompression = "decompression";

bool is_among(Names names, std::string_view name) { return std::ranges::find(names, name) != names.end(); }

bool is_operator(const Operator& op, std::string_view name) { return op.domain.empty() && op.name == name; }

/// Rules cannot spell `exclude-pad`. Swapping the two spellings serves both directions.
std::string_view respelled(const Operator& op, std::string_view name) {
  if (!is_operator(op, "AvgPool")) return name;
  if (name == "exclude-pad") return "exclude_pad";
  return name == "exclude_pad" ? "exclude-pad" : name;
}

template <class Number>
std::optional<Datum> parse_numbers(const std::vector<std::string_view>& items) {
  List numbers;
  for (const std::string_view item : items) {
    const std::optional<Number> number = to_number<Number>(item);
    if (!number) return std::nullopt;
    numbers.emplace_back(*number);
  }
  return numbers.size() == 1 ? numbers[0] : Datum(std::move(numbers));
}

Datum parse(std::string_view name, std::string_view text) {
  if (name == "variable_id") return std::string(text);
  if (is_among(kTypes, name) && type_named(text) != ElementType::unknown) return type_named(text);
  const std::string word = boost::to_lower_copy(std::string(text), std::locale::classic());
  if (is_among(kChoices, name)) return word;
  if (word == "true" || word == "false") return word == "true";
  if (is_among(kBooleans, name) && (word == "1" || word == "0")) return word == "1";
  const std::vector<std::string_view> items = items_of(text);
  if (const auto integers = parse_numbers<int64_t>(items)) return *integers;
  return parse_numbers<double>(items).value_or(std::string(text));
}

/// Nothing for what `data` cannot hold.
std::optional<std::string> spell(const Datum& value) {
  if (const auto* text = value.get_if<std::string>()) return *text;
  if (const auto* flag = value.get_if<bool>()) return fmt::to_string(*flag);
  if (const auto* integer = value.get_if<int64_t>()) return fmt::to_string(*integer);
  if (const auto* real = value.get_if<double>()) return fmt::to_string(*real);
  if (const auto* type = value.get_if<ElementType>(); type != nullptr && names_of(*type).type == *type) {
    return names_of(*type).element_type;
  }
  if (!value.is<List>()) return std::nullopt;
  std::vector<std::string> items;
  for (const Datum& item : value.as<List>()) {
    std::optional<std::string> text = item.is<List>() ? std::nullopt : spell(item);
    if (!text) return std::nullopt;
    items.push_back(std::move(*text));
  }
  return fmt::to_string(fmt::join(items, ", "));
}

Kind item_kind_of(const Datum& value) {
  const List* items = value.get_if<List>();
  if (items == nullptr) return Kind::any;
  return items->empty() || items->front().is<int64_t>() ? Kind::integer : Kind::real;
}

bool take_decompression_mark(pugi::xml_node layer) {
  pugi::xml_node info = layer.child("rt_info");
  if (!info.remove_child(info.find_child_by_attribute("attribute", "name", kDecompression))) return false;
  remove_if_bare(info);
  return true;
}

void add_decompression_mark(pugi::xml_node layer, pugi::xml_node data) {
  pugi::xml_node info = layer.child("rt_info");
  if (!info) info = layer.insert_child_after("rt_info", data);
  const pugi::xml_node mark = info.prepend_child("attribute");
  set_attribute(mark, "name", kDecompression);
  set_attribute(mark, "version", "0");
}

}  // namespace

std::vector<Attribute> take_attributes(Graph& graph, const Operator& op, pugi::xml_node layer) {
  std::vector<Attribute> attributes;
  pugi::xml_node data = layer.child("data");
  for (const pugi::xml_attribute entry : data.attributes()) {
    const std::string_view name = graph.intern(respelled(op, entry.name()));
    const std::string_view text = entry.value();
    const Datum value = parse(name, text);
    attributes.push_back({name, value, item_kind_of(value), spell(value) == text ? "" : graph.intern(text)});
  }
  data.remove_attributes();
  remove_if_bare(data);
  if (is_operator(op, "Convert") && take_decompression_mark(layer)) attributes.push_back({kDecompression, true});
  return attributes;
}

void write_attributes(const Graph& graph, NodeId node, pugi::xml_node layer, pugi::xml_node data) {
  const Operator& op = graph[graph[node].op];
  for (const Attribute& attribute : graph.attributes_of(node)) {
    if (attribute.value.is<RegionId>()) continue;
    if (is_operator(op, "Convert") && attribute.name == kDecompression && attribute.value.is<bool>()) {
      if (attribute.value.as<bool>()) add_decompression_mark(layer, data);
      continue;
    }
    const bool is_untouched = !attribute.extra.empty() && parse(attribute.name, attribute.extra) == attribute.value;
    const std::optional<std::string> text = is_untouched ? std::string(attribute.extra) : spell(attribute.value);
    if (!text) {
      throw Unwritable(fmt::format("the IR cannot hold attribute {:?} of {}", attribute.name, describe(graph, node)));
    }
    set_attribute(data, xml_name(respelled(op, attribute.name)).c_str(), *text);
  }
}

std::string xml_name(std::string_view name) {
  const auto may_begin = [](unsigned char c) { return std::isalpha(c) != 0 || c == '_' || c == ':' || c >= 0x80; };
  const auto may_follow = [&](unsigned char c) { return may_begin(c) || std::isdigit(c) != 0 || c == '-' || c == '.'; };
  if (name.empty() || !may_begin(name[0]) || !std::ranges::all_of(name, may_follow)) {
    throw Unwritable(fmt::format("{:?} cannot be a name in XML", name));
  }
  return std::string(name);
}

}  // namespace regraft::engine::openvino
