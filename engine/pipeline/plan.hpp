#pragma once

#include "engine/pipeline/pipeline.hpp"
#include "engine/rewrite/driver.hpp"

namespace regraft::engine {

struct RuleChoice {
  bool has_only_users = false;  ///< No built-in rule, folding or merging.
  std::vector<std::string> disabled;
};

/// Gives each phase that has anything to do its rules, compiled. Throws an Error for an unknown rule or phase.
std::vector<Phase> plan_phases(Pipeline pipeline, const Program& program, const PatternBook& book,
                               const RuleChoice& choice);

/// One for each opset up to `opset`. Throws an Error if the dialect has no such opset.
std::vector<Upgrade> plan_upgrades(int opset, const Program& program, const PatternBook& book,
                                   const RuleChoice& choice);

}  // namespace regraft::engine
