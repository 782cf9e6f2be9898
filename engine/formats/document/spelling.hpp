#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/tensor/tensor_type.hpp"

// How names, numbers, types and bytes are written in every graph file.
namespace regraft::engine::document {

constexpr bool is_digit(char character) { return character >= '0' && character <= '9'; }
constexpr bool is_word_character(char character) {
  return is_digit(character) || character == '_' || (character >= 'a' && character <= 'z') ||
         (character >= 'A' && character <= 'Z');
}
/// Letters, digits and `_`, with no digit first.
bool is_identifier(std::string_view text);
/// An id such as `_7`, which gives its value no name.
bool is_anonymous(std::string_view id);

/// Removes and returns the printable ASCII characters that `text` begins with, up to any `"` or `\`.
std::string_view take_plain(std::string_view& text);
/// The code point that `text` begins with, which is removed. Nothing, and one byte less, where it is not UTF-8.
std::optional<char32_t> take_character(std::string_view& text);
bool is_utf8(std::string_view text);
/// In double quotes, with JSON's escapes, and `\xff` for a byte that is not UTF-8.
std::string quote(std::string_view text);
/// For messages: in backticks, on one line, and cut if it is long.
std::string cite(std::string_view text);

/// Reads back to the same bits, and never as an integer: `1.0`, `1.0e-05`, `-inf`, `nan`, `nan(0xfff8000000000001)`.
std::string spell_float(double number);
/// With as few digits as tell it from other 32-bit floats, if it is one.
std::string spell_short_float(double number);
/// Whether it is all digits, after any sign and any `0x` or `0o`.
bool looks_like_integer(std::string_view word);
/// Nothing if it is no integer or does not fit. For int64_t and uint64_t.
template <class Integer>
std::optional<Integer> parse_integer(std::string_view word);
/// Takes decimal numbers and what `spell_float` gives. Nothing if it is no number or does not fit.
std::optional<double> parse_float(std::string_view word);
bool looks_like_float(std::string_view word);

/// A size that is computed from symbols is `?`, unless `with_formulas`.
std::string spell_type(const TensorType& type, bool with_formulas);

std::string to_base64(std::string_view bytes);
/// Blanks and line breaks are passed over.
std::optional<std::string> from_base64(std::string encoded);

}  // namespace regraft::engine::document
