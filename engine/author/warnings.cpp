#include "engine/author/warnings.hpp"

#include <fmt/format.h>

#include "engine/language/load.hpp"

namespace regraft::engine {

std::vector<Diagnostic> find_warnings(const Program& program, const PatternBook& book) {
  std::vector<Diagnostic> warnings;
  const auto warn = [&](std::string_view span, std::string message) {
    warnings.push_back(diagnose(program, span, "warning", std::move(message)));
  };
  for (const auto& [place, name] : program.unused_variables)
    warn(name, fmt::format("nothing uses `{}`; if that is meant, bind `_` instead", name));

  std::vector<const Rule*> rules;
  rules.reserve(program.rules.size());
  for (const Rule& rule : program.rules) rules.push_back(&rule);
  std::ranges::stable_sort(rules, std::greater(), &Rule::priority);
  for (auto position = rules.begin(); position != rules.end(); ++position) {
    const Rule& rule = **position;
    if (rule.origin.is_built_in) continue;
    const auto hiding = std::find_if(rules.begin(), position, [&](const Rule* earlier) {
      return earlier->upgrade == rule.upgrade && (earlier->phase.empty() || earlier->phase == rule.phase) &&
             hides(book, *earlier, rule);
    });
    if (hiding != position) {
      const Origin& origin = (*hiding)->origin;
      warn(rule.name,
           fmt::format("`{}` at {} is tried first, and matches all that this does; move this rule up, or raise "
                       "its `priority`",
                       (*hiding)->name, place_of(*origin.source, origin.span)));
    }
    if (const Expression* node = rule.upgrade > 0 ? nullptr : self_match(rule))
      warn(node->span, "the rule's own pattern matches this, and no guard stops it from firing for ever");
  }
  std::ranges::sort(warnings, {}, [](const Diagnostic& each) { return std::tie(each.file, each.line, each.column); });
  return warnings;
}

}  // namespace regraft::engine
