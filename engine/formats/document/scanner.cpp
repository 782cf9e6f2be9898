#include "engine/formats/document/scanner.hpp"

#include <fmt/format.h>

#include <boost/nowide/utf/utf.hpp>

#include "engine/formats/document/item.hpp"
#include "engine/formats/document/spelling.hpp"
#include "grammar/diagnostics.hpp"

namespace regraft::engine::document {
namespace {

constexpr size_t kUnitEscapeSize = 6;  // The backslash, the `u` and four digits.

bool is_blank(char each) { return each == ' ' || each == '\n' || each == '\t' || each == '\r'; }

/// What an escape of `letter` and that many hexadecimal digits holds, if `text` begins with one.
std::optional<uint64_t> escaped_number(std::string_view text, char letter, size_t digits) {
  if (text.size() < 2 + digits || text[0] != '\\' || text[1] != letter) return std::nullopt;
  return parse_integer<uint64_t>(fmt::format("0x{}", text.substr(2, digits)));
}

std::string_view leading_word(std::string_view text) {
  return {text.begin(), std::ranges::find_if_not(text, is_word_character)};
}

}  // namespace

void Scanner::advance(size_t count) {
  token_end_ = offset_ += count;
  while (true) {
    while (!at_end() && is_blank(text_[offset_])) ++offset_;
    if (!at("#")) return;
    offset_ = std::min(text_.find('\n', offset_), text_.size());
  }
}

std::string_view Scanner::next_word() const {
  const std::string_view word = leading_word(rest());
  return is_identifier(word) ? word : std::string_view();
}

std::string_view Scanner::next_number() const {
  const std::string_view text = rest();
  if (text.substr(0, 1).find_first_of("+-.0123456789") != 0) return {};
  const auto belongs = [](char each) { return is_word_character(each) || each == '+' || each == '-' || each == '.'; };
  return {text.begin(), std::ranges::find_if_not(text, belongs)};
}

void Scanner::expect(std::string_view mark) {
  if (!take(mark)) fail_expecting(fmt::format("`{}`", mark));
}

void Scanner::fail_expecting(std::string_view expected) const {
  if (at_end()) throw Mistake(offset_, fmt::format("expected {} before the end", expected));
  std::string_view found = leading_word(rest());
  if (found.empty()) {
    std::string_view after = rest();
    take_character(after);
    found = rest().substr(0, rest().size() - after.size());
  }
  throw Mistake(offset_, fmt::format("expected {}, not {}", expected, cite(found)));
}

std::string Scanner::name(std::string_view expected) {
  if (at("\"")) return quoted();
  const std::string_view word = next_word();
  if (word.empty()) fail_expecting(expected);
  take(word);
  return std::string(word);
}

std::string Scanner::quoted() {
  if (!at("\"")) fail_expecting("a quoted text");
  const size_t start = offset_++;
  std::string text;
  while (!take("\"")) {
    if (at_end() || at("\n")) throw Mistake(start, "this text has no closing `\"` on its line");
    if (at("\\")) {
      append_escape(text);
    } else {
      std::string_view after = rest().substr(1);
      const size_t length = 1 + take_plain(after).size();
      text += rest().substr(0, length);
      offset_ += length;
    }
  }
  return text;
}

void Scanner::append_escape(std::string& text) {
  namespace utf = boost::nowide::utf;
  constexpr std::string_view kLetters = "\"\\/bfnrt";
  constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
  const std::string_view letter = rest().substr(1, 1);
  if (const size_t known = kLetters.find(letter); !letter.empty() && known != std::string_view::npos) {
    text += kMeanings[known];
    offset_ += 2;
    return;
  }
  if (const std::optional<uint64_t> byte = escaped_number(rest(), 'x', 2)) {
    text += static_cast<char>(*byte);
    offset_ += 4;
    return;
  }
  // JSON escapes a character past U+FFFF as the two units that it has in UTF-16.
  std::u16string units;
  while (units.size() < 2) {
    const std::optional<uint64_t> unit = escaped_number(rest().substr(units.size() * kUnitEscapeSize), 'u', 4);
    if (!unit) break;
    units += static_cast<char16_t>(*unit);
  }
  auto next = units.cbegin();
  const utf::code_point code = utf::utf_traits<char16_t>::decode(next, units.cend());
  if (!utf::is_valid_codepoint(code)) {
    throw Mistake(offset_, R"(this is no escape; there are \", \\, \n, \r, \t, \xFF and \uFFFF)");
  }
  utf::utf_traits<char>::encode(code, std::back_inserter(text));
  offset_ += (next - units.cbegin()) * kUnitEscapeSize;
}

TensorType Scanner::type() {
  TensorType type;
  if (!take("?")) {
    const std::string_view word = next_word();
    if (word.empty()) fail_expecting("a type such as `f32[N, 3]`");
    const std::optional<ElementType> element = element_type_named(word);
    if (!element) {
      std::vector<std::string_view> names;
      std::ranges::transform(all_element_types(), std::back_inserter(names), &ElementTraits::name);
      throw Mistake(offset_, fmt::format("{} is no element type{}", cite(word), syntax::did_you_mean(word, names)));
    }
    type.element = *element;
    take(word);
  }
  if (take("[")) {
    type.shape.emplace();
    items_until("]", [&] { type.shape->push_back(size()); });
  }
  return type;
}

Dim Scanner::size() {
  constexpr std::string_view kExpected = "a size, a name or `?`";
  if (take("?")) return {};
  const std::string_view number = next_number();
  if (number.empty()) {
    const std::string symbol = name(kExpected);
    return symbol.empty() ? Dim() : Dim::named(symbol);
  }
  const std::optional<int64_t> extent = parse_integer<int64_t>(number);
  if (!extent || *extent < 0) throw Mistake(offset_, fmt::format("expected {}, not {}", kExpected, cite(number)));
  take(number);
  return *extent;
}

}  // namespace regraft::engine::document
