// A YAML parser would take JSON too, but ten times as slowly, and would read `[1 2]` as a list of one string.

#include <fmt/format.h>

#include "engine/formats/document/scanner.hpp"
#include "engine/formats/document/spelling.hpp"
#include "engine/formats/yaml/syntax.hpp"

namespace regraft::engine::yaml {
namespace {

using document::Item;
using document::Mistake;

class Parser {
 public:
  explicit Parser(std::string_view text) : in_(text) {}

  Item model() {
    Item model = value(1);
    if (!in_.at_end()) throw Mistake(in_.offset(), "nothing may follow the graph");
    return model;
  }

 private:
  Item value(size_t depth) {
    Item item{.offset = in_.offset()};
    if (depth > document::kDeepestNesting) throw Mistake(item.offset, "this nests too deep");
    if (in_.at("\"")) {
      item.form = Item::Form::text;
      item.text = in_.quoted();
    } else if (in_.take("[")) {
      item.form = Item::Form::list;
      in_.items_until("]", [&] { item.items.push_back(value(depth + 1)); });
    } else if (in_.take("{")) {
      item.form = Item::Form::map;
      in_.items_until("}", [&] { item.items.push_back(entry(depth + 1)); });
    } else if (!in_.take_word("null")) {
      item.form = Item::Form::word;
      item.text = word();
    }
    return item;
  }

  Item entry(size_t depth) {
    const size_t offset = in_.offset();
    std::string key = in_.quoted();
    in_.expect(":");
    Item item = value(depth);
    item.key = std::move(key);
    item.offset = offset;
    return item;
  }

  /// What is not finite is spelled as Python writes it.
  std::string word() {
    const size_t offset = in_.offset();
    const std::string_view text = in_.next_number().empty() ? in_.next_word() : in_.next_number();
    if (text.empty()) in_.fail_expecting("a value");
    in_.take(text);
    if (text == "Infinity" || text == "-Infinity") return text.starts_with('-') ? "-inf" : "inf";
    if (text == "NaN") return "nan";
    if (text == "true" || text == "false" || document::looks_like_float(text)) return std::string(text);
    throw Mistake(offset, fmt::format("{} is no number and has no quotes", document::cite(text)));
  }

  document::Scanner in_;
};

}  // namespace

Item parse_json(std::string& text) try { return Parser(text).model(); } catch (const Mistake& mistake) {
  throw Mistake(mistake.offset, fmt::format("this is not valid JSON: {}", mistake.what()));
}

}  // namespace regraft::engine::yaml
