#include "engine/author/report_page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "engine/author/notation.hpp"
#include "engine/rewrite/observer.hpp"

namespace regraft::engine {
namespace {

using Counts = std::map<std::string, size_t>;

constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root { color-scheme: light dark; --page: #fff; --ink: #1d2430; --faint: #5f6b7a; --line: #d5dae1; --old: #b4432f; --new: #17754a }
@media (prefers-color-scheme: dark) {
  :root { --page: #15181d; --ink: #e3e7ec; --faint: #99a4b2; --line: #363d47; --old: #f08f7c; --new: #62cf9b }
}
body { margin: 2rem auto; padding: 0 1rem; max-width: 72rem; font: 15px/1.5 system-ui, sans-serif; background: var(--page); color: var(--ink) }
h1, h3, p, td:first-child { overflow-wrap: anywhere }
h3 { margin: 0; font: bold 15px ui-monospace, monospace }
p, th, summary { color: var(--faint) }
a { color: inherit }
.tables { display: flex; flex-wrap: wrap; gap: 0 4rem; align-items: start }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .15rem 0 .15rem 1.2rem; text-align: right; border-bottom: 1px solid var(--line) }
th:first-child, td:first-child { padding-left: 0; text-align: left }
tfoot { font-weight: bold }
article { padding: 1rem 0; border-top: 1px solid var(--line) }
article p { margin: 0 }
figure { display: flex; gap: 1.5rem; align-items: center; margin: 1rem 0; font-size: 1.5rem }
pre { overflow-x: auto; font-size: 13px }
svg { min-width: 0; font: 12px ui-monospace, monospace; text-anchor: middle; fill: var(--ink) }
path { fill: none; stroke: var(--faint) }
rect { fill: var(--page); stroke: var(--line); rx: 11px }
.node rect { stroke: currentColor; stroke-width: 1.5; rx: 3px }
.node text:first-of-type { fill: currentColor; font-weight: bold }
.before { color: var(--old) }
.after { color: var(--new) }
</style>
)";

size_t total(const Counts& counts) {
  size_t sum = 0;
  for (const auto& [name, count] : counts) sum += count;
  return sum;
}

template <class Number>
Number number_at(const std::map<std::string, Number>& numbers, const std::string& name) {
  return numbers.contains(name) ? numbers.at(name) : 0;
}

/// The keys of both, with the greatest weight first.
std::vector<std::string> ranked(const auto& first, const auto& second, const auto& weight) {
  std::set<std::string> keys;
  for (const auto& [key, value] : first) keys.insert(key);
  for (const auto& [key, value] : second) keys.insert(key);
  std::vector<std::string> sorted(keys.begin(), keys.end());
  std::ranges::stable_sort(sorted, std::greater(), weight);
  return sorted;
}

std::string operator_row(const std::string& name, size_t before, size_t after) {
  const auto change = static_cast<ptrdiff_t>(after - before);
  return fmt::format("<tr><td>{}<td>{}<td>{}<td>{}\n", html_text(name), before, after,
                     change == 0 ? "" : fmt::format("{:+}", change));
}

std::string operator_table(const Counts& before, const Counts& after) {
  const auto weight = [&](const std::string& name) {
    const auto [least, most] = std::minmax({number_at(before, name), number_at(after, name)});
    return std::pair(most - least, most);
  };
  std::string rows;
  for (const std::string& name : ranked(before, after, weight))
    rows += operator_row(name_text(name), number_at(before, name), number_at(after, name));
  return fmt::format(
      "<section><h2>Operators</h2><table id=\"operators\"><thead><tr><th>operator<th>before<th>after<th>change\n"
      "<tbody>{}<tfoot>{}</table></section>\n",
      rows, operator_row("all nodes", total(before), total(after)));
}

std::string example(const Step& step, size_t count) {
  const std::string before = step_drawing(step, false);
  return fmt::format(
      "<article id=\"{0}\"><h3>{0}</h3><p>{1} at {2}</p>\n{3}\n<details{4}><summary>As "
      "text</summary><pre>{5}</pre></details></article>\n",
      step.cause, count == 1 ? "Once," : fmt::format("{} times, first", count), html_text(step.place),
      before.empty() ? "" : fmt::format("<figure>{}&rarr;{}</figure>", before, step_drawing(step, true)),
      before.empty() ? " open" : "", html_text(step.diff()));
}

}  // namespace

std::string html_text(std::string_view text) {
  std::string escaped;
  for (const char each : text) escaped += each == '<' ? "&lt;" : each == '&' ? "&amp;" : std::string(1, each);
  return escaped;
}

std::string report_page(const Report& report) {
  Counts counts = report.rules;
  if (report.folded > 0) counts.emplace(kFolding, report.folded);
  if (report.merged > 0) counts.emplace(kMerging, report.merged);
  const auto weight = [&](const std::string& cause) {
    return std::pair(number_at(counts, cause), number_at(report.seconds, cause));
  };

  std::string rows;
  std::string idle_rows;
  std::string examples;
  for (const std::string& cause : ranked(counts, report.seconds, weight)) {
    const auto [count, seconds] = weight(cause);
    const bool has_example = report.examples.contains(cause);
    (count > 0 ? rows : idle_rows) +=
        fmt::format("<tr><td>{}<td>{}<td>{:.2f}\n",
                    has_example ? fmt::format("<a href=\"#{0}\">{0}</a>", cause) : cause, count, 1000 * seconds);
    if (has_example) examples += example(report.examples.at(cause), count);
  }
  std::string untouched;
  for (const auto& [cause, operators] : report.untouched) {
    std::vector<std::string> names;
    for (const auto& [name, count] : operators) names.push_back(html_text(name_text(name)));
    untouched += fmt::format("<p>{} left untouched ({}): {}</p>\n", total(operators), cause, fmt::join(names, ", "));
  }
  return fmt::format(
      "{0}<title>{1} - Regraft</title></head>\n<body><h1>{1}</h1>\n"
      "<p>{2} nodes became {3}, by {4} rewrites, {5} folds and {6} merges.{7}</p>\n{8}<div class=\"tables\">{9}"
      "<section><h2>Rules</h2><table id=\"rules\">{10}{11}</table>\n"
      "<details><summary>Time that changed nothing</summary><table>{10}{12}</table></details></section></div>\n"
      "{13}{14}</body></html>\n",
      kHead, html_text(name_text(report.model)), total(report.operators_before), total(report.operators_after),
      total(report.rules), report.folded, report.merged, report.is_stopped ? " The run was stopped early." : "",
      untouched, operator_table(report.operators_before, report.operators_after),
      "<thead><tr><th>rule<th>fired<th>ms<tbody>\n", rows, idle_rows, examples.empty() ? "" : "<h2>Rewrites</h2>\n",
      examples);
}

}  // namespace regraft::engine
