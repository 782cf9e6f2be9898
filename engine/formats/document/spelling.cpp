#include "engine/formats/document/spelling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <boost/beast/core/detail/base64.hpp>
#include <boost/nowide/utf/utf.hpp>
#include <charconv>
#include <cmath>
#include <utility>

namespace regraft::engine::document {
namespace {

namespace base64 = boost::beast::detail::base64;

/// Controls, and what YAML takes for a line break or does not allow in a file.
bool needs_escape(char32_t code) {
  return code < 0x20 || (code >= 0x7F && code <= 0xA0) || code == 0x2028 || code == 0x2029 || code == 0xFEFF ||
         code == 0xFFFE || code == 0xFFFF;
}

/// YAML 1.1 takes a number without a point for an integer or a string.
std::string with_point(std::string digits) {
  if (digits.find('.') == std::string::npos) digits.insert(std::min(digits.find('e'), digits.size()), ".0");
  return digits;
}

std::string spell_size(const Dim& size, bool with_formulas) {
  const std::string_view name = size.name();
  if (!name.empty()) return is_identifier(name) ? std::string(name) : quote(name);
  return size.is_static() || with_formulas ? size.text() : "?";
}

struct Digits {
  bool is_negative = false;
  int base = 10;
  std::string_view text;
};

Digits split_sign(std::string_view word) {
  const bool is_negative = word.starts_with('-');
  if (is_negative || word.starts_with('+')) word.remove_prefix(1);
  return {.is_negative = is_negative, .text = word};
}

Digits split_integer(std::string_view word) {
  Digits digits = split_sign(word);
  digits.base = digits.text.starts_with("0x") ? 16 : digits.text.starts_with("0o") ? 8 : 10;
  if (digits.base != 10) digits.text.remove_prefix(2);
  return digits;
}

/// As std::from_chars, but anything after the number makes it no number.
template <class Number, class... Base>
std::errc parse_all(std::string_view text, Number& number, Base... base) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base...);
  return end == text.end() ? error : std::errc::invalid_argument;
}

std::errc parse_float_into(std::string_view word, double& number) {
  constexpr std::string_view kNanWithBits = "nan(";
  if (word.starts_with(kNanWithBits) && word.ends_with(')')) {
    word.remove_suffix(1);
    number = std::bit_cast<double>(parse_integer<uint64_t>(word.substr(kNanWithBits.size())).value_or(0));
    return std::isnan(number) ? std::errc() : std::errc::invalid_argument;
  }
  const auto [is_negative, base, text] = split_sign(word);
  const bool is_decimal = !text.empty() && (is_digit(text.front()) || text.front() == '.');
  if (!is_decimal && text != "inf" && text != "nan") return std::errc::invalid_argument;
  const std::errc error = parse_all(text, number);
  if (is_negative) number = -number;
  return error;
}

}  // namespace

bool is_identifier(std::string_view text) {
  return !text.empty() && !is_digit(text.front()) && std::ranges::all_of(text, is_word_character);
}

bool is_anonymous(std::string_view id) {
  return id.size() > 1 && id.front() == '_' && std::ranges::all_of(id.substr(1), is_digit);
}

std::string_view take_plain(std::string_view& text) {
  const auto is_plain = [](char each) { return each >= ' ' && each <= '~' && each != '"' && each != '\\'; };
  const std::string_view plain(text.begin(), std::ranges::find_if_not(text, is_plain));
  text.remove_prefix(plain.size());
  return plain;
}

std::optional<char32_t> take_character(std::string_view& text) {
  namespace utf = boost::nowide::utf;
  const char* next = text.data();
  const utf::code_point code = utf::utf_traits<char>::decode(next, text.data() + text.size());
  const bool is_valid = code != utf::illegal && code != utf::incomplete;
  text.remove_prefix(is_valid ? next - text.data() : 1);
  return is_valid ? std::optional<char32_t>(code) : std::nullopt;
}

bool is_utf8(std::string_view text) {
  for (take_plain(text); !text.empty(); take_plain(text)) {
    if (!take_character(text)) return false;
  }
  return true;
}

std::string quote(std::string_view text) {
  std::string quoted = "\"";
  quoted.reserve(text.size() + 2);
  for (quoted += take_plain(text); !text.empty(); quoted += take_plain(text)) {
    const std::string_view before = text;
    const std::optional<char32_t> code = take_character(text);
    if (!code) {
      quoted += fmt::format("\\x{:02x}", static_cast<unsigned char>(before.front()));
    } else if (code == U'"' || code == U'\\') {
      quoted += {'\\', before.front()};
    } else if (code == U'\n') {
      quoted += "\\n";
    } else if (needs_escape(*code)) {
      quoted += fmt::format("\\u{:04x}", static_cast<uint32_t>(*code));
    } else {
      quoted += before.substr(0, before.size() - text.size());
    }
  }
  return std::move(quoted) + '"';
}

std::string cite(std::string_view text) {
  constexpr size_t kLongest = 120;
  const std::string quoted = quote(text.substr(0, kLongest));
  return fmt::format("`{}{}`", quoted.substr(1, quoted.size() - 2), text.size() > kLongest ? "..." : "");
}

std::string spell_float(double number) {
  if (std::isinf(number)) return number < 0 ? "-inf" : "inf";
  if (!std::isnan(number)) return with_point(fmt::format("{}", number));
  const auto bits = std::bit_cast<uint64_t>(number);
  const bool is_usual = bits == std::bit_cast<uint64_t>(std::numeric_limits<double>::quiet_NaN());
  return is_usual ? "nan" : fmt::format("nan({:#x})", bits);
}

std::string spell_short_float(double number) {
  const bool is_float = std::abs(number) <= std::numeric_limits<float>::max() && static_cast<float>(number) == number;
  return is_float ? with_point(fmt::format("{}", static_cast<float>(number))) : spell_float(number);
}

bool looks_like_integer(std::string_view word) {
  const Digits digits = split_integer(word);
  uint64_t ignored = 0;
  return parse_all(digits.text, ignored, digits.base) != std::errc::invalid_argument;
}

template <class Integer>
std::optional<Integer> parse_integer(std::string_view word) {
  const Digits digits = split_integer(word);
  uint64_t magnitude = 0;
  Integer number = 0;
  if (parse_all(digits.text, magnitude, digits.base) != std::errc() ||
      __builtin_mul_overflow(magnitude, digits.is_negative ? -1 : 1, &number)) {
    return std::nullopt;
  }
  return number;
}
template std::optional<int64_t> parse_integer(std::string_view word);
template std::optional<uint64_t> parse_integer(std::string_view word);

std::optional<double> parse_float(std::string_view word) {
  double number = 0;
  return parse_float_into(word, number) == std::errc() ? std::optional(number) : std::nullopt;
}

bool looks_like_float(std::string_view word) {
  double ignored = 0;
  return parse_float_into(word, ignored) != std::errc::invalid_argument;
}

std::string spell_type(const TensorType& type, bool with_formulas) {
  if (!type.shape) return to_text(type);
  std::string text = std::string(traits(type.element).name) + '[';
  for (const Dim& size : *type.shape)
    text.append(text.back() == '[' ? "" : ", ").append(spell_size(size, with_formulas));
  return std::move(text) + ']';
}

std::string to_base64(std::string_view bytes) {
  std::string encoded(base64::encoded_size(bytes.size()), '\0');
  base64::encode(encoded.data(), bytes.data(), bytes.size());
  return encoded;
}

std::optional<std::string> from_base64(std::string encoded) {
  std::erase_if(encoded, [](char character) { return character == ' ' || character == '\n'; });
  if (encoded.size() % 4 != 0) return std::nullopt;
  std::string bytes(base64::decoded_size(encoded.size()), '\0');
  const auto [written, read] = base64::decode(bytes.data(), encoded.data(), encoded.size());
  const std::string_view padding = std::string_view(encoded).substr(read);
  if (!std::string_view("==").starts_with(padding)) return std::nullopt;
  bytes.resize(written);
  return bytes;
}

}  // namespace regraft::engine::document
