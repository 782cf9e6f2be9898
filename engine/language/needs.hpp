#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include "engine/language/rule_files.hpp"

namespace regraft::engine {

/// Which built-in rules a model can come to need, judged by the text alone: those whose patterns can be made of the
/// model's operators and of what such rules build. Compiling only those is most of the time on a small model.
class RuleNeeds {
 public:
  RuleNeeds(const RuleFiles& files, const Program& program);

  [[nodiscard]] bool has_rule(const syntax::Tree& rule) const { return has_all_ || rules_.contains(&rule); }
  [[nodiscard]] bool has_operator(std::string_view name) const { return has_all_ || operators_.contains(name); }

 private:
  [[nodiscard]] bool can_match(const RuleFile& file, const syntax::Tree& pattern) const;
  [[nodiscard]] bool can_build(const syntax::Tree& tree) const;
  void add_built(const RuleFile& file, const syntax::Tree& tree);
  void add_built_in_patterns(const RuleFile& file, const syntax::Tree& pattern);

  const Program& program_;
  const Needless& needless_;
  bool has_all_;
  boost::unordered_flat_set<std::string_view> operators_;
  boost::unordered_flat_set<const syntax::Tree*> rules_;
  boost::unordered_flat_set<const syntax::Tree*> followed_;
};

}  // namespace regraft::engine
