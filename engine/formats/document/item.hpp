#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

// A graph as a tree of mappings, lists and scalars, in the schema of docs/graph-files.md.
// YAML, JSON and the text form are three ways to spell that tree.
namespace regraft::engine::document {

inline constexpr size_t kDeepestBody = 66;  ///< As in ONNX files.
inline constexpr size_t kDeepestList = 16;
/// Bounds the parsers' recursion. A body takes up to seven levels.
inline constexpr size_t kDeepestNesting = (7 * kDeepestBody) + kDeepestList + 10;

/// Something wrong at a byte of the file that is being read.
struct Mistake : std::runtime_error {
  Mistake(size_t place, const std::string& cause) : std::runtime_error(cause), offset(place) {}
  size_t offset;
};

struct Item {
  enum class Form : uint8_t {
    null,
    word,  ///< Unquoted, so it is a number or a boolean if it reads as one.
    text,  ///< Any bytes.
    list,
    map,
  };

  Form form = Form::null;
  std::string text;
  std::vector<Item> items;
  std::string key;    ///< Of an item of a map.
  size_t offset = 0;  ///< Where it stands in the file that it was read from. In a map, where its key does.

  static Item word(std::string spelling) { return {.form = Form::word, .text = std::move(spelling)}; }
  static Item string(std::string_view bytes) { return {.form = Form::text, .text = std::string(bytes)}; }
  static Item list() { return {.form = Form::list}; }
  static Item map() { return {.form = Form::map}; }
  static Item map(std::string_view first_key, Item first) {
    Item made = map();
    made.add(first_key, std::move(first));
    return made;
  }

  [[nodiscard]] bool is(Form wanted) const { return form == wanted; }
  [[nodiscard]] bool is_scalar() const { return is(Form::word) || is(Form::text); }

  /// Null if this is no map or lacks the key.
  [[nodiscard]] const Item* find(std::string_view wanted) const {
    const auto found = std::ranges::find(items, wanted, &Item::key);
    return is(Form::map) && found != items.end() ? &*found : nullptr;
  }
  /// Of the list or map under a key. None if it is absent.
  [[nodiscard]] std::span<const Item> items_at(std::string_view wanted) const {
    const Item* found = find(wanted);
    return found != nullptr ? std::span(found->items) : std::span<const Item>();
  }
  Item& add(std::string_view new_key, Item item) {
    item.key = new_key;
    return items.emplace_back(std::move(item));
  }
};

}  // namespace regraft::engine::document
