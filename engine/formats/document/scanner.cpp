#include "engine/formats/document/scanner.hpp"

#include <fmt/format.h>

#include <boost/nowide/utf/utf.hpp>

#include "engine/formats/document/item.hpp"
#include "engine/formats/document/spelling.hpp"
#include "grammar/diagnostics.hpp"

namespace regraft::engine::document {
namespace {

std::string_view leading_word(std::string_view text) {
  return {text.begin(), std::ranges::find_if_not(text, is_word_character)};
}

}  // namespace

void Scanner::advance(size_t count) {
  token_end_ = offset_ += count;
  while (true) {
    offset_ = std::min(text_.find_first_not_of(" \t\r\n", offset_), text_.size());
    if (!at("#")) return;
    offset_ = text_.find('\n', offset_);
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

bool Scanner::take(std::string_view mark) {
  if (!at(mark)) return false;
  advance(mark.size());
  return true;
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
      text += text_[offset_++];
    }
  }
  return text;
}

void Scanner::append_escape(std::string& text) {
  namespace utf = boost::nowide::utf;
  constexpr std::string_view kLetters = "\"\\nrt";
  constexpr std::string_view kMeanings = "\"\\\n\r\t";
  const std::string_view letter = rest().substr(1, 1);
  if (const size_t known = kLetters.find(letter); !letter.empty() && known != std::string_view::npos) {
    text += kMeanings[known];
    offset_ += 2;
    return;
  }
  const size_t length = letter == "x" ? 2 : 4;
  const std::string_view digits = letter == "x" || letter == "u" ? rest().substr(2, length) : "";
  const auto code = parse_integer<uint64_t>(fmt::format("0x{}", digits));
  if (digits.size() != length || !code || !utf::is_valid_codepoint(static_cast<utf::code_point>(*code))) {
    throw Mistake(offset_, R"(this is no escape; there are \", \\, \n, \r, \t, \xFF and \uFFFF)");
  }
  if (letter == "x") {
    text += static_cast<char>(*code);
  } else {
    utf::utf_traits<char>::encode(static_cast<utf::code_point>(*code), std::back_inserter(text));
  }
  offset_ += 2 + length;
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
