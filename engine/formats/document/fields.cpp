#include "engine/formats/document/fields.hpp"

#include <fmt/format.h>

#include <bit>
#include <set>
#include <utility>

#include "engine/formats/document/scanner.hpp"
#include "engine/formats/document/spelling.hpp"
#include "grammar/diagnostics.hpp"

namespace regraft::engine::document {
namespace {

using Form = Item::Form;

[[noreturn]] void fail_expecting(std::string_view expected, const Item& item) {
  std::string found;
  switch (item.form) {
    case Form::null: found = "nothing"; break;
    case Form::word: found = cite(item.text); break;
    case Form::text: found = "the text " + cite(item.text); break;
    case Form::list: found = "a list"; break;
    case Form::map: found = "a mapping"; break;
  }
  const std::string place = item.key.empty() ? "" : " for " + cite(item.key);
  throw Mistake(item.offset, fmt::format("expected {}{}, not {}", expected, place, found));
}

void check_unique_keys(const Item& mapping) {
  std::set<std::string_view> seen;
  for (const Item& entry : mapping.items) {
    if (!seen.insert(entry.key).second) throw Mistake(entry.offset, fmt::format("{} is given twice", cite(entry.key)));
  }
}

std::optional<bool> parse_boolean(const Item& item) {
  if (!item.is(Form::word)) return std::nullopt;
  if (item.text == "true" || item.text == "True" || item.text == "TRUE") return true;
  if (item.text == "false" || item.text == "False" || item.text == "FALSE") return false;
  return std::nullopt;
}

/// What a mapping such as `{base64: ...}` holds, or null.
const Item* tagged(const Item& item, std::string_view tag) { return item.items.size() == 1 ? item.find(tag) : nullptr; }

}  // namespace

void check_keys(const Item& mapping, std::string_view what, const Keys& allowed) {
  if (!mapping.is(Form::map)) fail_expecting(fmt::format("{} (a mapping)", what), mapping);
  uint64_t seen = 0;  // A bit for each allowed key.
  for (const Item& entry : mapping.items) {
    if (const auto known = std::ranges::find(allowed, entry.key); known != allowed.end()) {
      seen |= uint64_t{1} << static_cast<size_t>(known - allowed.begin());
      continue;
    }
    std::string hint = syntax::did_you_mean(entry.key, allowed);
    if (hint.empty()) hint = fmt::format("; it takes {}", fmt::join(allowed, ", "));
    throw Mistake(entry.offset, fmt::format("{} has no key {}{}", what, cite(entry.key), hint));
  }
  if (std::cmp_less(std::popcount(seen), mapping.items.size())) check_unique_keys(mapping);
}

const Item& required(const Item& mapping, std::string_view what, std::string_view key) {
  const Item* found = mapping.find(key);
  if (found == nullptr) throw Mistake(mapping.offset, fmt::format("{} needs `{}`", what, key));
  return *found;
}

void check_not_both(const Item& mapping, std::string_view one, std::string_view other) {
  if (mapping.find(one) == nullptr || mapping.find(other) == nullptr) return;
  throw Mistake(mapping.find(other)->offset, fmt::format("`{}` does not go with `{}`", other, one));
}

std::span<const Item> list_at(const Item& mapping, std::string_view key) {
  const Item* found = mapping.find(key);
  if (found != nullptr && !found->is(Form::null) && !found->is(Form::list)) fail_expecting("a list", *found);
  return mapping.items_at(key);
}

std::span<const Item> entries_at(const Item& mapping, std::string_view key) {
  const Item* found = mapping.find(key);
  if (found == nullptr || found->is(Form::null)) return {};
  if (!found->is(Form::map)) fail_expecting("a mapping", *found);
  check_unique_keys(*found);
  return found->items;
}

bool flag_at(const Item& mapping, std::string_view key) {
  const Item* found = mapping.find(key);
  return found != nullptr && boolean_of(*found);
}

std::string text_of(const Item& item) {
  if (const Item* encoded = tagged(item, "base64")) return bytes_of(*encoded);
  if (!item.is_scalar()) fail_expecting("a name or a text", item);
  return item.text;
}

std::string bytes_of(const Item& base64) {
  std::optional<std::string> bytes = base64.is_scalar() ? from_base64(base64.text) : std::nullopt;
  if (!bytes) fail_expecting("base64", base64);
  return std::move(*bytes);
}

bool boolean_of(const Item& item) {
  const std::optional<bool> truth = parse_boolean(item);
  if (!truth) fail_expecting("`true` or `false`", item);
  return *truth;
}

template <class Integer>
Integer integer_of(const Item& item) {
  if (!item.is(Form::word) || !looks_like_integer(item.text)) fail_expecting("a whole number", item);
  const auto number = parse_integer<std::conditional_t<std::is_signed_v<Integer>, int64_t, uint64_t>>(item.text);
  if (!number || !std::in_range<Integer>(*number)) throw Mistake(item.offset, cite(item.text) + " is out of range");
  return static_cast<Integer>(*number);
}
template int integer_of(const Item& item);
template int64_t integer_of(const Item& item);
template uint64_t integer_of(const Item& item);

double float_of(const Item& item) {
  const Item* spelled = tagged(item, "float");
  const std::string& word = spelled != nullptr ? spelled->text : item.text;
  if ((spelled == nullptr && !item.is(Form::word)) || !looks_like_float(word)) fail_expecting("a number", item);
  const std::optional<double> number = parse_float(word);
  if (!number) throw Mistake(item.offset, cite(word) + " is out of range");
  return *number;
}

TensorType tensor_type_of(const Item& item) {
  if (!item.is_scalar()) fail_expecting("a type such as \"f32[N, 3]\"", item);
  try {
    Scanner scanner(item.text);
    TensorType type = scanner.type();
    if (!scanner.at_end()) scanner.fail_expecting("nothing more");
    return type;
  } catch (const Mistake& mistake) {
    throw Mistake(item.offset, fmt::format("in the type {}: {}", cite(item.text), mistake.what()));
  }
}

Datum scalar_of(const Item& item) {
  if (!item.is(Form::word)) return item.text;
  if (const std::optional<bool> truth = parse_boolean(item)) return *truth;
  if (looks_like_integer(item.text)) return integer_of<int64_t>(item);
  if (looks_like_float(item.text)) return float_of(item);
  return item.text;
}

}  // namespace regraft::engine::document
