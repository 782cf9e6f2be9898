#include "engine/formats/document/spelling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <boost/beast/core/detail/base64.hpp>
#include <boost/nowide/utf/utf.hpp>
#include <cmath>

namespace regraft::engine::document {
namespace {

bool is_digit(char character) { return character >= '0' && character <= '9'; }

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

}  // namespace

bool is_word_character(char character) {
  return is_digit(character) || character == '_' || (character >= 'a' && character <= 'z') ||
         (character >= 'A' && character <= 'Z');
}

bool is_identifier(std::string_view text) {
  return !text.empty() && !is_digit(text.front()) && std::ranges::all_of(text, is_word_character);
}

bool is_anonymous(std::string_view id) {
  return id.size() > 1 && id.front() == '_' && std::ranges::all_of(id.substr(1), is_digit);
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
  while (!text.empty()) {
    if (!take_character(text)) return false;
  }
  return true;
}

std::string quote(std::string_view text) {
  std::string quoted = "\"";
  while (!text.empty()) {
    const char* first = text.data();
    const std::optional<char32_t> code = take_character(text);
    if (!code) {
      quoted += fmt::format("\\x{:02x}", static_cast<unsigned char>(*first));
    } else if (code == U'"' || code == U'\\') {
      quoted += {'\\', *first};
    } else if (code == U'\n') {
      quoted += "\\n";
    } else if (needs_escape(*code)) {
      quoted += fmt::format("\\u{:04x}", static_cast<uint32_t>(*code));
    } else {
      quoted.append(first, text.data());
    }
  }
  return quoted + '"';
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

std::string spell_type(const TensorType& type, bool with_formulas) {
  if (!type.shape) return to_text(type);
  std::vector<std::string> sizes;
  for (const Dim& size : *type.shape) sizes.push_back(spell_size(size, with_formulas));
  return fmt::format("{}[{}]", traits(type.element).name, fmt::join(sizes, ", "));
}

std::string to_base64(std::string_view bytes) {
  namespace base64 = boost::beast::detail::base64;
  std::string encoded(base64::encoded_size(bytes.size()), '\0');
  base64::encode(encoded.data(), bytes.data(), bytes.size());
  return encoded;
}

}  // namespace regraft::engine::document
