#pragma once

#include <charconv>
#include <optional>
#include <string_view>
#include <vector>

// The numbers and comma lists that the IR keeps in XML attributes.
namespace regraft::engine::openvino {

inline std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const size_t first = text.find_first_not_of(kSpace);
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(kSpace) + 1 - first);
}

/// Nothing unless all of the text is one number that fits.
template <class Number>
std::optional<Number> to_number(std::string_view text) {
  text = trimmed(text);
  Number number{};
  const char* const last = std::to_address(text.end());
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, number);
  return error == std::errc() && end == last ? std::optional(number) : std::nullopt;
}

/// The items of a comma list, as they are spelled: `\,` stays inside its item. None for an empty text.
inline std::vector<std::string_view> items_of(std::string_view text) {
  std::vector<std::string_view> items;
  if (trimmed(text).empty()) return items;
  size_t start = 0;
  for (size_t end = 0; end <= text.size(); ++end) {
    if (end < text.size() && (text[end] != ',' || (end > 0 && text[end - 1] == '\\'))) continue;
    items.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return items;
}

}  // namespace regraft::engine::openvino
