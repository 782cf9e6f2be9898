#include <array>
#include <cmath>

#include "engine/formats/document/spelling.hpp"
#include "engine/formats/yaml/syntax.hpp"

// yaml-cpp's emitter leaves strings that read as numbers unquoted, replaces some characters, and writes no JSON.
namespace regraft::engine::yaml {
namespace {

using document::Item;
using Form = Item::Form;

constexpr size_t kWidestLine = 120;
/// What YAML 1.1 or 1.2 takes for something other than a string.
constexpr auto kReserved = std::to_array<std::string_view>({"true", "false", "null", "yes", "no", "on", "off"});

bool is_plain(std::string_view text) {
  const auto is_harmless = [](char each) { return document::is_word_character(each) || each == '.' || each == '/'; };
  const auto lowered = [](char each) { return each >= 'A' && each <= 'Z' ? each - 'A' + 'a' : each; };
  const auto is_spelled = [&](std::string_view word) { return std::ranges::equal(text, word, {}, lowered); };
  return (text.starts_with('/') || document::is_identifier(text.substr(0, 1))) &&
         std::ranges::all_of(text, is_harmless) && std::ranges::none_of(kReserved, is_spelled);
}

bool is_collection(const Item& item) { return item.is(Form::list) || item.is(Form::map); }

class Emitter {
 public:
  explicit Emitter(bool is_json) : is_json_(is_json) {}

  std::string model(const Item& model) {
    block(model, 0);
    return std::move(out_) + '\n';
  }

 private:
  [[nodiscard]] std::string string(std::string_view text) const {
    if (!document::is_utf8(text)) return tagged("base64", document::to_base64(text));
    return !is_json_ && is_plain(text) ? std::string(text) : document::quote(text);
  }

  [[nodiscard]] std::string tagged(std::string_view tag, std::string_view text) const {
    return '{' + string(tag) + ": " + string(text) + '}';
  }

  [[nodiscard]] std::string word(const std::string& text) const {
    if (std::isfinite(document::parse_float(text).value_or(0))) return text;
    if (is_json_ || text.ends_with(')')) return tagged("float", text);
    return text.starts_with('-') ? "-." + text.substr(1) : '.' + text;
  }

  /// Writes an item on the current line. Gives up, leaving a part, once a collection has passed `limit`.
  bool flow(const Item& item, size_t limit) {
    if (!is_collection(item)) {
      out_ += item.is(Form::null) ? "null" : item.is(Form::word) ? word(item.text) : string(item.text);
      return true;
    }
    const bool is_map = item.is(Form::map);
    out_ += is_map ? '{' : '[';
    for (const Item& each : item.items) {
      if (&each != item.items.data()) out_ += ", ";
      if (is_map) out_.append(string(each.key)).append(": ");
      if (!flow(each, limit) || out_.size() > limit) return false;
    }
    out_ += is_map ? '}' : ']';
    return true;
  }

  /// What fits goes on one line, and so does any list of numbers. The nodes of a graph get a line each.
  bool try_flow(const Item& item) {
    if (item.key == "nodes" && is_collection(item) && !item.items.empty()) return false;
    const size_t start = out_.size();
    const auto is_number = [](const Item& each) { return each.is(Form::word); };
    const bool is_row = item.is(Form::list) && std::ranges::all_of(item.items, is_number);
    if (flow(item, is_row ? std::string::npos : line_start_ + kWidestLine - 2)) return true;
    out_.resize(start);
    return false;
  }

  void new_line(size_t depth) {
    out_ += '\n';
    line_start_ = out_.size();
    out_.append(2 * depth, ' ');
  }

  /// Writes a collection with a line for each item.
  void block(const Item& item, size_t depth) { is_json_ ? json_block(item, depth) : yaml_block(item, depth); }

  void json_block(const Item& item, size_t depth) {
    const bool is_map = item.is(Form::map);
    out_ += is_map ? '{' : '[';
    for (const Item& each : item.items) {
      if (&each != item.items.data()) out_ += ',';
      new_line(depth + 1);
      if (is_map) out_ += string(each.key) + ": ";
      if (!try_flow(each)) json_block(each, depth + 1);
    }
    new_line(depth);
    out_ += is_map ? '}' : ']';
  }

  void yaml_block(const Item& item, size_t depth) {
    const bool is_map = item.is(Form::map);
    for (const Item& each : item.items) {
      if (&each != item.items.data()) new_line(depth);
      out_ += is_map ? string(each.key) + ": " : "- ";
      if (try_flow(each)) continue;
      if (is_map) {
        out_.pop_back();
        new_line(depth + 1);
      }
      yaml_block(each, depth + 1);
    }
  }

  bool is_json_;
  std::string out_;
  size_t line_start_ = 0;
};

}  // namespace

std::string emit_yaml(const Item& model) { return Emitter(/*is_json=*/false).model(model); }
std::string emit_json(const Item& model) { return Emitter(/*is_json=*/true).model(model); }

}  // namespace regraft::engine::yaml
