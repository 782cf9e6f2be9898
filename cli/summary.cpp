#include "cli/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace regraft::cli {
namespace {

constexpr size_t kMostRows = 12;

using Counts = std::map<std::string, size_t>;

size_t total(const Counts& counts) {
  size_t sum = 0;
  for (const auto& [name, count] : counts) sum += count;
  return sum;
}

size_t count_of(const Counts& counts, const std::string& name) { return counts.contains(name) ? counts.at(name) : 0; }

/// The names with the largest counts, largest first.
std::vector<std::string> leading(const Counts& counts) {
  std::vector<std::string> names;
  for (const auto& [name, count] : counts) {
    if (count > 0) names.push_back(name);
  }
  std::ranges::stable_sort(names, std::greater(), [&](const std::string& name) { return counts.at(name); });
  names.resize(std::min(names.size(), kMostRows));
  return names;
}

/// A model's own names may hold control characters.
std::string printable(const std::string& name) {
  const std::string quoted = fmt::format("{:?}", name);
  return quoted.substr(1, quoted.size() - 2);
}

std::string size_text(size_t bytes) {
  constexpr std::array kUnits{"B", "kB", "MB", "GB"};
  auto size = static_cast<double>(bytes);
  size_t unit = 0;
  for (; size >= 1000 && unit + 1 < kUnits.size(); ++unit) size /= 1000;
  return fmt::format("{:.{}f} {}", size, unit == 0 ? 0 : 1, kUnits.at(unit));
}

std::string row(std::string_view name, const auto& before, const auto& after) {
  return fmt::format("{:<44}{:>10}{:>10}\n", name, before, after);
}

}  // namespace

std::string summary(const Outcome& outcome) {
  const Counts& before = outcome.report.operators_before;
  const Counts& after = outcome.report.operators_after;
  Counts changes = after;
  for (const auto& [name, count] : before)
    changes[name] = std::max(count, count_of(after, name)) - std::min(count, count_of(after, name));

  std::string text = row("operator", "before", "after");
  for (const std::string& name : leading(changes))
    text += row("  " + printable(name), count_of(before, name), count_of(after, name));
  text += row("all nodes", total(before), total(after));
  text += row("size", size_text(outcome.bytes_before), size_text(outcome.bytes_after));

  const Report& report = outcome.report;
  if (!report.rules.empty()) text += '\n' + row("rule", "", "fired");
  for (const std::string& name : leading(report.rules)) text += row("  " + name, "", report.rules.at(name));
  if (report.rules.size() > kMostRows) text += fmt::format("  and {} more\n", report.rules.size() - kMostRows);
  text += '\n';
  for (const auto& [cause, counts] : report.untouched) {
    std::vector<std::string> names = leading(counts);
    std::ranges::transform(names, names.begin(), printable);
    text += fmt::format("{} left untouched ({}): {}{}\n", total(counts), cause, fmt::join(names, ", "),
                        counts.size() > kMostRows ? ", ..." : "");
  }
  if (report.is_stopped) text += "stopped early, with more to do\n";
  return text + fmt::format("{} rewrites, {} folds and {} merges in {:.3f} s\n", total(report.rules), report.folded,
                            report.merged, outcome.seconds);
}

}  // namespace regraft::cli
