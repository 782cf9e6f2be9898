#pragma once

#include <set>

#include "engine/language/needs.hpp"
#include "engine/language/scope.hpp"

namespace regraft::engine {

/// Turns parsed files into a program. What one definition needs of another is checked when it is first asked for.
class Checker {
 public:
  Checker(const RuleFiles& files, const NativeRegistry& natives, Program& program, syntax::Diagnostics& diagnostics)
      : files_(files), natives_(natives), program_(program), diagnostics_(diagnostics) {}

  void check_all();

  /// Null where that would go round in a circle, or too deep.
  const Function* function(const Definition& definition);
  const Fact* fact(const Definition& definition);
  /// Its default, or what it is set to.
  Datum parameter(const Definition& definition);
  /// Runs `work` with the definition marked as in progress. False, without running it, if it already is or too many
  /// are.
  bool within(const Definition& definition, const std::function<void()>& work);

  [[nodiscard]] const Program& program() const { return program_; }
  [[nodiscard]] const NativeRegistry& natives() const { return natives_; }
  [[nodiscard]] bool is_trait(std::string_view name) const { return traits_.contains(name); }
  /// Null if there is none of that name, or the file names no dialect.
  [[nodiscard]] const OperatorFamily* family(const RuleFile& file, std::string_view name) const;

  void error(const RuleFile& file, std::string_view span, std::string message);
  /// For a scope whose definition has been checked.
  void note_unused(const RuleFile& file, const Scope& scope);
  /// For a name that is called and means nothing.
  void report_unknown(const RuleFile& file, std::string_view name);

 private:
  // In check_operators.cpp.
  void declare_operators();
  void declare(const RuleFile& file, const syntax::Tree& tree, std::map<std::string_view, bool>& is_users);
  void define_operator(const RuleFile& file, const syntax::Tree& tree);

  // In check_parameters.cpp, with `parameter`.
  std::optional<Datum> setting(std::string_view name, Sort sort);
  void check_settings();

  Search search(const RuleFile& file, const syntax::Tree& arm);
  void check_forbid(const RuleFile& file, const syntax::Tree& tree);
  /// A rule, or an `upgrade` block.
  void check_rules(const RuleFile& file, const syntax::Tree& tree);
  void check_rule(const RuleFile& file, const syntax::Tree& tree, int upgrade);

  void check_test(const RuleFile& file, const syntax::Tree& tree);
  void check_unused(const Definition& definition);

  const RuleFiles& files_;
  const NativeRegistry& natives_;
  Program& program_;
  syntax::Diagnostics& diagnostics_;
  std::set<std::string_view> traits_;
  std::optional<RuleNeeds> needs_;
  bool has_replaced_operators_ = false;
  size_t misfits_ = 0;
  std::map<const syntax::Tree*, std::pair<const Function*, size_t>> functions_;  ///< With the depth of its calls.
  size_t deepest_call_ = 0;
  std::map<const syntax::Tree*, const Fact*> facts_;
  std::map<const syntax::Tree*, Datum> parameters_;
  std::vector<const syntax::Tree*> in_progress_;
  std::map<std::string_view, const Rule*> rules_;
  std::multimap<const syntax::Tree*, std::pair<OperatorFamily*, int>> declared_;  ///< With the first version.
};

}  // namespace regraft::engine
