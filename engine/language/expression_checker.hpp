#pragma once

#include "engine/language/builtins.hpp"
#include "engine/language/checker.hpp"
#include "engine/language/scope.hpp"

namespace regraft::engine {

Expression literal(Datum value);
Expression variable(Slot slot, Sort sort = {});
/// The guard that a variable's second occurrence stands for.
Line agreement(Expression first, Expression second, std::string_view span);

/// Resolves the names in expressions and lines, and checks their sorts. After an error it gives a stand-in that
/// causes no further ones.
class ExpressionChecker {
 public:
  enum class Place : uint8_t { definition, test };

  ExpressionChecker(Checker& checker, const RuleFile& file, Scope& scope, Place place = Place::definition)
      : checker_(checker), file_(file), scope_(scope), place_(place) {}

  Expression check(const syntax::Tree& tree);
  Expression check(const syntax::Tree& tree, Sort wanted);
  /// A `let` or an `if`. A `let` of a variable that is bound adds to `agreements`, or without those is an error.
  Line line(const syntax::Tree& tree, std::vector<Line>* agreements = nullptr);
  std::vector<Line> lines(const syntax::Tree& block);
  std::shared_ptr<const GraphLiteral> graph(const syntax::Tree& parameters, const syntax::Tree& block);

  int64_t integer(const syntax::Tree& tree);
  int version(const syntax::Tree& tree);
  /// For an annotation such as `[int]`.
  Sort sort_named(const syntax::Tree& tree);
  /// What a word such as `none`, `f32` or a parameter's name stands for, unless a variable hides it.
  std::optional<Datum> named_constant(std::string_view name);

  /// A new variable.
  Slot declare(const syntax::Tree& name, Sort sort);
  /// The variable's slot, or if it is bound already a new slot that must agree with it.
  Slot bind(const syntax::Tree& name, Sort sort, std::vector<Line>* agreements);

  /// Null, with an error, unless one of the declarations has it.
  const AttributeDeclaration* attribute_of(std::span<const Declaration* const> declarations, const syntax::Tree& name);
  /// Reports a call or pattern that none of the declarations allows, for what it has too much or lacks.
  void check_signature(std::span<const Declaration* const> declarations, const syntax::Tree& call,
                       bool may_lack = false);

  Expression error(const syntax::Tree& where, std::string message);

 private:
  Expression without_span(const syntax::Tree& tree);
  Expression name(const syntax::Tree& tree);
  Expression string(const syntax::Tree& tree);
  Expression condition(const syntax::Tree& tree);
  Expression binary(const syntax::Tree& tree);
  Expression comparison(const syntax::Tree& tree);
  Expression property(const syntax::Tree& tree);
  Expression index(const syntax::Tree& tree);
  Expression list(const syntax::Tree& tree);
  /// It may stand for several items.
  Expression item(const syntax::Tree& tree);
  Expression target(const syntax::Tree& tree, Sort sort, const std::function<Slot(const syntax::Tree&, Sort)>& slot_of);
  Expression apply(const Builtin& builtin, std::vector<Expression> arguments, const syntax::Tree& where);

  // In check_calls.cpp.
  Expression call(const syntax::Tree& tree);
  Expression call(const Definition& definition, const syntax::Tree& tree);
  Expression native(const syntax::Tree& tree);
  Expression node(const syntax::Tree& tree, const OperatorFamily* family);
  std::vector<Expression> arguments(const syntax::Tree& call, std::span<const Sort> parameters);

  Checker& checker_;
  const RuleFile& file_;
  Scope& scope_;
  Place place_;
};

}  // namespace regraft::engine
