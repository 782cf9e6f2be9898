#include "engine/pipeline/plan.hpp"

#include <fmt/format.h>

#include <regraft/error.hpp>

#include "engine/language/load.hpp"

namespace regraft::engine {
namespace {

std::vector<const Rule*> chosen_rules(const Program& program, const RuleChoice& choice, bool with_built_in,
                                      int upgrade = 0) {
  std::vector<const Rule*> rules;
  std::vector<std::string_view> names;
  for (const Rule& rule : program.rules) {
    names.push_back(rule.name);
    if (rule.upgrade != upgrade) continue;
    if ((with_built_in || !rule.origin.is_built_in) && std::ranges::count(choice.disabled, rule.name) == 0)
      rules.push_back(&rule);
  }
  for (const std::string& name : choice.disabled) {
    if (std::ranges::count(names, name) > 0) continue;
    throw Error(fmt::format("there is no rule {:?} to disable{}", name, syntax::did_you_mean(name, names)));
  }
  std::ranges::stable_sort(rules, std::greater(), &Rule::priority);
  return rules;
}

/// Adds the phases that users' rules name and the pipeline lacks, or reports them.
void complete(Pipeline& pipeline, std::span<const Rule* const> rules, bool may_add) {
  syntax::Diagnostics diagnostics;
  std::vector<PhaseSettings>& phases = pipeline.phases;
  for (const Rule* rule : rules) {
    if (rule->origin.is_built_in || rule->phase.empty() ||
        std::ranges::count(phases, rule->phase, &PhaseSettings::name) > 0)
      continue;
    if (may_add) {
      phases.push_back(
          {.name = std::string(rule->phase), .folds = pipeline.folds_elsewhere, .merges = pipeline.folds_elsewhere});
      continue;
    }
    std::vector<std::string_view> names;
    names.reserve(phases.size());
    for (const PhaseSettings& phase : phases) names.emplace_back(phase.name);
    diagnostics.error(*rule->origin.source, rule->phase,
                      fmt::format("the pipeline has no such phase, only {}{}", fmt::join(names, ", "),
                                  syntax::did_you_mean(rule->phase, names)));
  }
  throw_if_any(diagnostics);
}

void refuse_misspelled_phases(const Pipeline& pipeline, const Program& program) {
  for (const auto& [name, slip] : pipeline.likely_slips) {
    if (std::ranges::count(program.rules, name, &Rule::phase) == 0) throw Error(slip.rendered, {slip});
  }
}

}  // namespace

std::vector<Phase> plan_phases(Pipeline pipeline, const Program& program, const PatternBook& book,
                               const RuleChoice& choice) {
  refuse_misspelled_phases(pipeline, program);
  const bool is_open = choice.has_only_users || pipeline.phases.empty();
  const bool tidies = !choice.has_only_users && (pipeline.folds_elsewhere || !pipeline.phases.empty());
  const std::vector<const Rule*> rules = chosen_rules(program, choice, !is_open);
  complete(pipeline, rules, is_open);
  const auto is_everywhere = [](const Rule* rule) { return rule->phase.empty(); };

  std::vector<Phase> phases;
  bool has_any_rules = false;
  for (const PhaseSettings& settings : pipeline.phases) {
    if (!settings.is_enabled && !choice.has_only_users) continue;
    const auto is_own = [&](const Rule* rule) {
      return rule->phase == settings.name || std::ranges::count(settings.includes, rule->phase) > 0;
    };
    std::vector<const Rule*> own;
    if (std::ranges::any_of(rules, is_own)) {
      std::ranges::copy_if(rules, std::back_inserter(own),
                           [&](const Rule* rule) { return is_own(rule) || is_everywhere(rule); });
    }
    has_any_rules = has_any_rules || !own.empty();
    const bool folds = tidies && settings.folds;
    const bool merges = tidies && settings.merges;
    if (!own.empty() || folds || merges) phases.push_back({{book, own}, folds, merges});
  }
  std::vector<const Rule*> homeless;
  if (!has_any_rules) std::ranges::copy_if(rules, std::back_inserter(homeless), is_everywhere);
  if (!homeless.empty() || (phases.empty() && tidies && is_open)) phases.push_back({{book, homeless}, tidies, tidies});
  return phases;
}

std::vector<Upgrade> plan_upgrades(int opset, const Program& program, const PatternBook& book,
                                   const RuleChoice& choice) {
  if (!program.newest_opset)
    throw Error(fmt::format("the dialect `{}` has no opset to lift a model to", program.dialect));
  if (opset < 1 || opset > *program.newest_opset)
    throw Error(fmt::format("there is no opset {} to lift a model to: the known ones are 1 to {}", opset,
                            *program.newest_opset));
  std::vector<Upgrade> upgrades;
  for (int next = 2; next <= opset; ++next) {
    std::vector<const Rule*> changed;
    for (const Search& search : program.changed) {
      if (search.rule.upgrade == next) changed.push_back(&search.rule);
    }
    upgrades.push_back({next, {{book, chosen_rules(program, choice, true, next)}}, {book, changed}});
  }
  return upgrades;
}

}  // namespace regraft::engine
