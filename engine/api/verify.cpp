#include <fmt/format.h>

#include <algorithm>
#include <regraft/verify.hpp>

#include "engine/api/programs.hpp"
#include "engine/author/verify/verifier.hpp"

namespace regraft {

std::vector<Verification> verify_rules(const std::filesystem::path& file, const VerifyOptions& options) {
  std::vector files{file};
  std::error_code ignored;
  const bool has_other_target = !options.target.empty() && !std::filesystem::equivalent(file, options.target, ignored);
  if (has_other_target) files.push_back(options.target);
  const auto program = engine::load_with_built_in("", files, syntax::Tests::parse, options.natives);
  std::vector<const engine::Rule*> rules;
  std::vector<std::string_view> names;
  for (const engine::Rule& rule : program->rules) {
    if (rule.origin.is_built_in || (has_other_target && rule.origin.source->name == options.target.string())) continue;
    names.push_back(rule.name);
    if (options.rules.empty() || std::ranges::count(options.rules, rule.name) > 0) rules.push_back(&rule);
  }
  for (const std::string& name : options.rules) {
    if (std::ranges::count(names, name) == 0)
      throw Error(fmt::format("{}: it has no rule {:?}{}", file.string(), name, syntax::did_you_mean(name, names)));
  }
  const engine::PatternBook book(*program);
  std::vector<Verification> results;
  results.reserve(rules.size());
  for (const engine::Rule* rule : rules) results.push_back(engine::verify::verify_rule(*program, book, *rule, options));
  return results;
}

}  // namespace regraft
