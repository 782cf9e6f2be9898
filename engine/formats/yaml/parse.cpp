#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <array>
#include <map>
#include <set>
#include <sstream>

#include "engine/formats/document/spelling.hpp"
#include "engine/formats/yaml/syntax.hpp"

namespace regraft::engine::yaml {
namespace {

using document::Item;
using document::Mistake;
using Form = Item::Form;

/// What anchors and aliases may copy in all, in bytes of memory: a fixed part, and a part for each byte of the file.
constexpr size_t kCopyAllowance = size_t{32} << 20U;
constexpr size_t kCopiesPerByte = 64;

constexpr auto kYamlInfinities = std::to_array<std::string_view>({".inf", ".Inf", ".INF"});
constexpr auto kYamlNans = std::to_array<std::string_view>({".nan", ".NaN", ".NAN"});

Item plain_yaml(const std::string& text) {
  const size_t sign = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
  const std::string_view magnitude = std::string_view(text).substr(sign);
  if (std::ranges::count(kYamlInfinities, magnitude) > 0) return Item::word(text.substr(0, sign) + "inf");
  if (std::ranges::count(kYamlNans, text) > 0) return Item::word("nan");
  return magnitude.starts_with("inf") || magnitude.starts_with("nan") ? Item::string(text) : Item::word(text);
}

/// Replaces a `<<` key by those entries of its mappings that this one lacks.
void merge_keys(Item& mapping, Item merged) {
  std::set<std::string> keys;
  for (const Item& entry : mapping.items) keys.insert(entry.key);
  for (Item& source : merged.is(Form::list) ? std::span(merged.items) : std::span(&merged, 1)) {
    if (!source.is(Form::map)) throw Mistake(merged.offset, "`<<` takes a mapping, or a list of them");
    for (Item& entry : source.items) {
      if (keys.insert(entry.key).second) mapping.items.push_back(std::move(entry));
    }
  }
}

/// Builds from events, because yaml-cpp's own tree is slow, large, and lets aliases make cycles.
class Builder : public YAML::EventHandler {
 public:
  explicit Builder(size_t file_size) : allowance_(kCopyAllowance + (kCopiesPerByte * file_size)) {}

  Item take() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(has_document_, true)) throw Mistake(mark.pos, "nothing may follow the graph");
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { finish(begin({}, mark, "", anchor)); }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    Item item = tag != "?" ? Item::string(text) : plain_yaml(text);
    finish(begin(std::move(item), mark, tag, anchor));
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open_.push_back(begin(Item::list(), mark, tag, anchor));
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open_.push_back(begin(Item::map(), mark, tag, anchor));
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchored_.find(anchor);
    if (found == anchored_.end()) throw Mistake(mark.pos, "this alias lies inside what it stands for");
    check_depth(mark, found->second.height);
    Part copy = copied(found->second, mark.pos);
    copy.item.offset = mark.pos;
    finish(std::move(copy));
  }

 private:
  struct Part {
    Item item;
    YAML::anchor_t anchor = YAML::NullAnchor;
    size_t size = 0;
    size_t height = 1;
    std::optional<Item> key;     ///< Of a mapping that awaits its value.
    std::optional<Item> merged;  ///< The value of its `<<`.
  };

  void check_depth(const YAML::Mark& mark, size_t height) const {
    if (open_.size() + height > document::kDeepestNesting) throw Mistake(mark.pos, "this nests too deep");
  }

  Part copied(const Part& part, size_t offset) {
    if (part.size > allowance_) throw Mistake(offset, "aliases repeat too much for a file of this size");
    allowance_ -= part.size;
    return {.item = part.item, .size = part.size, .height = part.height};
  }

  Part begin(Item item, const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor) {
    check_depth(mark, 1);
    if (tag.size() > 1 && tag != "tag:yaml.org,2002:str") {
      throw Mistake(mark.pos, fmt::format("graph files have no use for the tag {}", document::cite(tag)));
    }
    item.offset = mark.pos;
    const size_t size = sizeof(Item) + item.text.size();
    return {.item = std::move(item), .anchor = anchor, .size = size};
  }

  void close() {
    Part part = std::move(open_.back());
    open_.pop_back();
    if (part.merged) merge_keys(part.item, std::move(*part.merged));
    finish(std::move(part));
  }

  void finish(Part part) {
    if (part.anchor != YAML::NullAnchor) anchored_[part.anchor] = copied(part, part.item.offset);
    if (open_.empty()) {
      root_ = std::move(part.item);
      return;
    }
    Part& parent = open_.back();
    parent.size += part.size;
    parent.height = std::max(parent.height, part.height + 1);
    if (parent.item.is(Form::list)) {
      parent.item.items.push_back(std::move(part.item));
    } else {
      add_to_mapping(parent, std::move(part.item));
    }
  }

  static void add_to_mapping(Part& mapping, Item item) {
    if (!mapping.key) {
      if (!item.is_scalar()) throw Mistake(item.offset, "a key must be a name");
      mapping.key = std::move(item);
      return;
    }
    const Item key = *std::exchange(mapping.key, std::nullopt);
    item.offset = key.offset;
    if (key.is(Form::word) && key.text == "<<") {
      if (std::exchange(mapping.merged, std::move(item))) throw Mistake(key.offset, "`<<` is given twice");
    } else {
      mapping.item.add(key.text, std::move(item));
    }
  }

  size_t allowance_;
  bool has_document_ = false;
  std::vector<Part> open_;
  std::map<YAML::anchor_t, Part> anchored_;
  Item root_;
};

/// For two common slips, whose cause yaml-cpp does not name.
std::string hint_for(std::string_view text, size_t offset) {
  if (offset == 0 || offset >= text.size()) return "";
  if (text[offset - 1] == '\t') return "; indent with spaces, not tabs";
  const bool is_in_type = text[offset] == '[' && document::is_word_character(text[offset - 1]);
  return is_in_type ? "; between `{` and `}`, a type such as \"f32[N, 3]\" needs quotes" : "";
}

}  // namespace

Item parse_yaml(std::string& text) {
  std::istringstream stream(text);
  Builder builder(text.size());
  try {
    YAML::Parser parser(stream);
    if (parser.HandleNextDocument(builder)) parser.HandleNextDocument(builder);
  } catch (const YAML::Exception& error) {
    const size_t offset = error.mark.is_null() ? text.size() : error.mark.pos;
    std::string cause = error.msg;
    std::erase_if(cause, [](char byte) { return byte < ' ' || byte > '~'; });
    throw Mistake(offset, fmt::format("this is not valid YAML: {}{}", cause, hint_for(text, offset)));
  }
  return builder.take();
}

}  // namespace regraft::engine::yaml
