#include "grammar/diagnostics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <tuple>

namespace regraft::syntax {
namespace {

// Of a longer line, only the part around the error is shown.
constexpr size_t kWidestContext = 120;
// Placing one takes a pass over the text.
constexpr size_t kMostErrors = 1000;

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }
size_t characters_in(std::string_view text) {
  return static_cast<size_t>(std::ranges::count_if(text, starts_character));
}

std::string_view text_before(const Source& source, std::string_view span) {
  return {source.text.data(), static_cast<size_t>(span.data() - source.text.data())};
}

int line_of(const Source& source, std::string_view span) {
  return 1 + static_cast<int>(std::ranges::count(text_before(source, span), '\n'));
}

/// Insertions, deletions, changes and swaps of neighbours, ignoring case.
size_t edit_distance(std::string_view a, std::string_view b) {
  const auto same = [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); };
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<size_t> above = row;
  std::vector<size_t> two_above = row;
  for (size_t i = 1; i <= a.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (same(a[i - 1], b[j - 1]) ? 0 : 1)});
      if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1])) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

Diagnostic diagnose(const Source& source, std::string_view span, std::string_view label, std::string message) {
  std::string_view before = text_before(source, span);
  std::string_view after = std::string_view(source.text).substr(before.size());
  before.remove_prefix(before.rfind('\n') + 1);
  after = after.substr(0, after.find_first_of("\r\n"));
  const int line = line_of(source, span);
  const int column = 1 + static_cast<int>(characters_in(before));

  before.remove_prefix(before.size() - std::min(before.size(), kWidestContext));
  after = after.substr(0, kWidestContext);
  std::string shown = fmt::format("{}{}", before, after);
  std::ranges::replace_if(shown, [](unsigned char byte) { return std::iscntrl(byte) != 0; }, ' ');
  const size_t width = std::max<size_t>(characters_in(after.substr(0, span.size())), 1);
  std::string rendered = fmt::format("{}:{}:{}: {}: {}\n{:5} | {}\n      | {:{}}{:~<{}}", source.name, line, column,
                                     label, message, line, shown, "", characters_in(before), "^", width);
  return {source.name, line, column, std::move(message), std::move(rendered)};
}

void Diagnostics::error(const Source& source, std::string_view span, std::string message) {
  if (errors_.size() >= kMostErrors) return;
  if (places_.insert(span.data()).second) errors_.push_back(diagnose(source, span, "error", std::move(message)));
}

std::vector<Diagnostic> Diagnostics::sorted() const {
  std::vector<Diagnostic> errors = errors_;
  std::ranges::sort(errors, {}, [](const Diagnostic& error) { return std::tie(error.file, error.line, error.column); });
  return errors;
}

std::string place_of(const Source& source, std::string_view span) {
  return fmt::format("{}:{}", source.name, line_of(source, span));
}

std::string did_you_mean(std::string_view name, std::span<const std::string_view> candidates) {
  std::optional<std::pair<size_t, std::string_view>> best;
  for (const std::string_view candidate : candidates) {
    const size_t allowed = (std::min(name.size(), candidate.size()) + 1) / 3;
    if (candidate == name ||
        std::max(name.size(), candidate.size()) - std::min(name.size(), candidate.size()) > allowed)
      continue;
    const std::pair scored(edit_distance(name, candidate), candidate);
    if (scored.first <= allowed && (!best || scored < *best)) best = scored;
  }
  return best ? fmt::format("; did you mean `{}`?", best->second) : "";
}

}  // namespace regraft::syntax
