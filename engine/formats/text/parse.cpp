#include <fmt/format.h>

#include <functional>

#include "engine/formats/document/file.hpp"
#include "engine/formats/document/scanner.hpp"
#include "engine/formats/document/spelling.hpp"
#include "engine/formats/text/syntax.hpp"

namespace regraft::engine::text {
namespace {

using document::Item;
using document::Mistake;
using document::Scanner;
using Form = Item::Form;

Item placed(size_t offset, Item item) {
  item.offset = offset;
  return item;
}

Item tagged(std::string_view tag, Item content) {
  const size_t offset = content.offset;
  return placed(offset, Item::map(tag, std::move(content)));
}

/// Whether a line is `results = ...`, and not the graph's outputs.
bool starts_node(Scanner ahead) {
  const bool is_tuple = ahead.take("(");
  while (ahead.at("\"") || !ahead.next_word().empty()) {
    ahead.name({});
    if (ahead.at(":") || ahead.at("@")) return true;
    if (!is_tuple || !ahead.take(",")) break;
  }
  return (!is_tuple || ahead.take(")")) && ahead.at("=");
}

class Parser {
 public:
  explicit Parser(std::string_view text) : in_(text) {}

  Item model() {
    Item model = here(Item::map());
    if (!in_.take_word("dialect")) in_.fail_expecting("`dialect`");
    model.add("dialect", name());
    notes(model);
    if (model.find("regraft") == nullptr) model.add("regraft", Item::word(std::to_string(document::kSchemaVersion)));
    if (!in_.take_word("graph")) in_.fail_expecting("`graph`");
    region(model);
    Item& functions = model.add("functions", Item::list());
    while (in_.take_word("function")) region(functions.items.emplace_back(here(Item::map())));
    if (!in_.at_end()) in_.fail_expecting("`function` or the end of the file");
    return model;
  }

 private:
  using Read = Item (Parser::*)();

  [[nodiscard]] Item here(Item item) const { return placed(in_.offset(), std::move(item)); }

  /// Every recursion of the grammar passes through here.
  Item enclosed(std::string_view open, Read read, std::string_view close) {
    Item list = here(Item::list());
    if (++depth_ > document::kDeepestNesting) throw Mistake(list.offset, "this nests too deep");
    in_.expect(open);
    in_.items_until(close, [&] { list.items.push_back(std::invoke(read, this)); });
    --depth_;
    return list;
  }

  /// A single item needs no parentheses.
  Item tuple(Read read) {
    if (in_.at("(")) return enclosed("(", read, ")");
    Item list = here(Item::list());
    list.items.push_back(std::invoke(read, this));
    return list;
  }

  Item name() {
    Item name = here(Item::string(""));
    name.text = in_.name("a name");
    return name;
  }

  Item dotted_name() {
    Item dotted = name();
    while (in_.take(".")) dotted.text += '.' + in_.name("a name");
    return dotted;
  }

  Item type() {
    const size_t start = in_.offset();
    in_.type();
    return placed(start, Item::string(in_.since(start)));
  }

  Item number() {
    Item number = here(Item::word(std::string(in_.next_number())));
    if (number.text.empty()) in_.fail_expecting("a number");
    if (!document::looks_like_integer(number.text) && !document::looks_like_float(number.text)) {
      throw Mistake(number.offset, document::cite(number.text) + " is no number");
    }
    in_.take(number.text);
    return number;
  }

  void notes(Item& mapping) {
    if (!in_.take("@")) return;
    std::ranges::move(enclosed("{", &Parser::attribute, "}").items, std::back_inserter(mapping.items));
  }

  void region(Item& region) {
    if (!in_.at("(")) region.add("name", name());
    region.add("inputs", enclosed("(", &Parser::input, ")"));
    Item opsets = here(Item::list());
    while (in_.take_word("opset")) opsets.items.push_back(opset());
    if (!opsets.items.empty()) region.add("opsets", std::move(opsets));
    notes(region);
    in_.expect("{");
    Item constants = Item::list();
    Item nodes = Item::list();
    while (true) {
      if (in_.next_word() == "const" || in_.next_word() == "var") {
        constants.items.push_back(constant());
      } else if (starts_node(in_)) {
        nodes.items.push_back(node());
      } else {
        break;
      }
    }
    region.add("constants", std::move(constants));
    region.add("nodes", std::move(nodes));
    if (in_.at("}") || in_.at_end()) in_.fail_expecting("the graph's outputs");
    region.add("outputs", tuple(&Parser::operand));
    if (!in_.take("}")) in_.fail_expecting("`=`, or `}` after the graph's outputs");
  }

  Item opset() {
    Item opset = here(Item::map());
    if (in_.next_number().empty()) opset.add("domain", dotted_name());
    opset.add("version", number());
    return opset;
  }

  Item definition() {
    Item value = tagged("id", name());
    if (in_.take(":")) value.add("type", type());
    notes(value);
    return value;
  }

  Item input() { return in_.take_word("stored") ? tagged("stored", name()) : definition(); }
  Item result() { return in_.take_word("_") ? Item() : definition(); }

  Item constant() {
    const bool is_variable = name().text == "var";
    Item constant = definition();
    if (is_variable) constant.add("variable", Item::word("true"));
    if (is_variable && !in_.at("=")) return constant;
    in_.expect("=");
    tensor(constant);
    return constant;
  }

  void tensor(Item& mapping) {
    if (!in_.take_word("tensor")) in_.fail_expecting("`tensor`");
    in_.expect("(");
    mapping.add("tensor", type());
    in_.expect(",");
    if (in_.at("...")) {
      throw Mistake(in_.offset(), "`regraft show` left these elements out; `regraft run` writes a whole .graph file");
    }
    const std::string_view key = in_.next_word();
    if (in_.take_word("bytes") || in_.take_word("offset")) {
      in_.expect(":");
      mapping.add(key, in_.at("\"") ? name() : number());
    } else {
      mapping.add("elements", element());
    }
    in_.expect(")");
  }

  Item element() { return in_.at("[") ? enclosed("[", &Parser::element, "]") : scalar(); }

  Item node() {
    Item node = here(Item::map());
    node.add("results", tuple(&Parser::result));
    in_.expect("=");
    call(node, dotted_name());
    return node;
  }

  void call(Item& node, Item op) {
    node.add("op", std::move(op));
    node.add("inputs", enclosed("(", &Parser::operand, ")"));
    if (in_.at("{")) node.add("attributes", enclosed("{", &Parser::attribute, "}")).form = Form::map;
    notes(node);
  }

  Item operand() {
    Item mapping = here(Item::map());
    if (in_.take_word("none")) return placed(mapping.offset, {});
    if (in_.next_word() == "tensor") {
      tensor(mapping);
      return mapping;
    }
    if (!in_.next_number().empty() || in_.at("[")) in_.fail_expecting("a name, or a constant such as `tensor(f32, 2)`");
    Item id = dotted_name();
    if (!in_.at("(")) return id;
    call(mapping, std::move(id));
    return mapping;
  }

  Item attribute() {
    const Item key = name();
    in_.expect(":");
    Item entry = value();
    if (in_.at("@")) {
      entry = tagged("value", std::move(entry));
      notes(entry);
    }
    entry.key = key.text;
    return placed(key.offset, std::move(entry));
  }

  Item value() {
    if (in_.at("[")) return enclosed("[", &Parser::value, "]");
    if (in_.at("?") || element_type_named(in_.next_word())) return tagged("type", type());
    Item mapping = here(Item::map());
    if (in_.take_word("none")) return placed(mapping.offset, {});
    if (in_.take_word("graph")) {
      region(mapping.add("graph", here(Item::map())));
    } else if (in_.take_word("empty")) {
      in_.expect("(");
      mapping.add("empty", name());
      in_.expect(")");
    } else if (in_.next_word() == "tensor") {
      tensor(mapping);
    } else {
      return scalar();
    }
    return mapping;
  }

  Item scalar() {
    if (in_.at("\"")) return name();
    if (!in_.next_number().empty()) return number();
    Item word = here(Item::word(std::string(in_.next_word())));
    if (word.text != "true" && word.text != "false" && word.text != "inf" && word.text != "nan") {
      in_.fail_expecting("a value, such as a number or a quoted text");
    }
    in_.take(word.text);
    if (word.text == "nan" && in_.take("(")) {
      word.text = fmt::format("nan({})", number().text);
      in_.expect(")");
      return tagged("float", std::move(word));
    }
    return word;
  }

  Scanner in_;
  size_t depth_ = 0;
};

}  // namespace

Item parse(std::string& text) { return Parser(text).model(); }

}  // namespace regraft::engine::text
