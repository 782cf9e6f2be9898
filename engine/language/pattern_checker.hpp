#pragma once

#include "engine/language/expression_checker.hpp"

namespace regraft::engine {

/// Resolves the names in patterns, and gives each use of a named pattern a copy of it.
class PatternChecker {
 public:
  /// A search changes nothing, so what its pattern leaves unsaid may be anything.
  enum class Purpose : uint8_t { rewrite, search };

  PatternChecker(Checker& checker, const RuleFile& file, Scope& scope, Purpose purpose = Purpose::rewrite)
      : checker_(checker), file_(file), scope_(scope), expressions_(checker, file, scope), purpose_(purpose) {}

  /// An arm that must begin with an operator.
  Arm root(const syntax::Tree& arm);
  /// Afterwards all their variables are bound: to `none` by the arms that lack them.
  std::vector<Arm> arms(const syntax::Tree& list);
  std::vector<Line> lines(const syntax::Tree& block);
  /// Finds the mistakes in a named pattern that nothing uses.
  void check_alone(const Definition& definition);

 private:
  /// What a pattern leaves to be done once all of it has matched.
  struct Afterwards {
    std::vector<Line> agreements;
    std::vector<std::function<Line()>> lines;  ///< These may read all of its variables.
  };

  Arm arm(const syntax::Tree& pattern, std::span<const syntax::Tree> conditions);
  Pattern operand(const syntax::Tree& tree, Sort sort, Afterwards& afterwards);
  Pattern without_span(const syntax::Tree& tree, Sort sort, Afterwards& afterwards);
  Pattern binding(const syntax::Tree& tree, Sort sort, Afterwards& afterwards);
  Pattern each(const syntax::Tree& item, Afterwards& afterwards);
  /// A literal, a variable, or a slot that must agree with an expression.
  std::variant<std::monostate, Datum, Slot> leaf(const syntax::Tree& tree, Sort sort, Afterwards& afterwards);
  std::shared_ptr<NodePattern> node(const syntax::Tree& call, Afterwards& afterwards);
  std::vector<const Declaration*> candidates(const syntax::Tree& names);
  /// With no call, the arguments are left open.
  std::shared_ptr<PatternCall> use(const Definition& definition, const syntax::Tree* call, Afterwards& afterwards);
  std::shared_ptr<Gathering> gathering(const std::function<Arm()>& check_arm, const syntax::Tree* key);

  Checker& checker_;
  const RuleFile& file_;
  Scope& scope_;
  ExpressionChecker expressions_;
  Purpose purpose_;
};

}  // namespace regraft::engine
