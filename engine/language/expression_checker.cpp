#include "engine/language/expression_checker.hpp"

#include <fmt/format.h>

#include <charconv>

#include "engine/language/arithmetic.hpp"
#include "engine/language/sorts.hpp"

namespace regraft::engine {
namespace {

using syntax::Form;
using syntax::Tree;

Expression combined(Expression::Form form, Sort sort, auto&&... operands) {
  Expression expression{.form = form, .sort = sort};
  (expression.operands.push_back(std::forward<decltype(operands)>(operands)), ...);
  return expression;
}

std::vector<Expression> several(auto&&... operands) {
  return combined({}, {}, std::forward<decltype(operands)>(operands)...).operands;
}

bool is_literal(const Expression& expression) { return expression.form == Expression::Form::literal; }

/// Whether it is how one writes an f32 that is not exactly that number, as 0.1 is and 0.99999999 is not.
bool stands_for_a_float(const Datum& literal) {
  if (!literal.is<double>()) return false;
  const auto narrow = static_cast<float>(literal.as<double>());
  return narrow != literal.as<double>() && fmt::to_string(narrow) == fmt::to_string(literal.as<double>());
}

/// Models hold 0.1 in 32 bits, and whoever compares with 0.1 means that number too.
void read_as_written(Expression& side, const Expression& other) {
  if (is_literal(side) || !is_literal(other)) return;
  List floats;
  std::ranges::copy_if(other.literal.items(), std::back_inserter(floats), stands_for_a_float);
  if (floats.empty()) return;
  const Sort sort = side.sort;
  side = combined(Expression::Form::builtin, sort, std::move(side), literal(std::move(floats)));
  side.callee = find_builtin("compared with a literal");
}

}  // namespace

Expression literal(Datum value) { return {.sort = sort_of(value), .literal = std::move(value)}; }

Expression variable(Slot slot, Sort sort) { return {.form = Expression::Form::variable, .sort = sort, .slot = slot}; }

Line agreement(Expression first, Expression second, std::string_view span) {
  Line guard{Line::Form::guard, combined(Expression::Form::builtin, kBoolean, std::move(first), std::move(second))};
  guard.value.callee = find_builtin("repeated variable");
  guard.span = guard.value.span = span;
  return guard;
}

Expression ExpressionChecker::error(const Tree& where, std::string message) {
  checker_.error(file_, where.text, std::move(message));
  return literal(Unknown());
}

Expression ExpressionChecker::check(const Tree& tree) {
  Expression expression = without_span(tree);
  if (expression.span.empty()) expression.span = tree.text;
  return expression;
}

Expression ExpressionChecker::without_span(const Tree& tree) {
  switch (tree.form) {
    case Form::name: return name(tree);
    case Form::integer: return literal(integer(tree));
    case Form::real: {
      double value = 0;
      if (std::from_chars(tree.text.begin(), tree.text.end(), value).ec == std::errc()) return literal(value);
      return error(tree, "this number does not fit 64 bits");
    }
    case Form::string: return string(tree);
    case Form::unknown: return literal(Unknown());
    case Form::unary: {
      Expression operand = check(tree[1]);
      if (tree[0].text == "-" && is_literal(operand) && operand.sort == kReal) return literal(negated(operand.literal));
      return apply(*find_builtin(fmt::format("unary {}", tree[0].text)), several(std::move(operand)), tree);
    }
    case Form::binary: return binary(tree);
    case Form::comparison: return comparison(tree);
    case Form::conditional: {
      Expression choice =
          combined(Expression::Form::conditional, {}, condition(tree[0]), check(tree[1]), check(tree[2]));
      choice.sort = common_sort(choice.operands[1].sort, choice.operands[2].sort);
      return choice;
    }
    case Form::property: return property(tree);
    case Form::index: return index(tree);
    case Form::tuple: return tree.size() == 1 ? check(tree[0]) : list(tree);
    case Form::list: return list(tree);
    case Form::call: return call(tree);
    case Form::native: return native(tree);
    case Form::graph:
      if (place_ != Place::test) return error(tree, "only a test can spell out a body");
      return {.form = Expression::Form::graph, .sort = kBody, .callee = graph(tree[0], tree[1])};
    case Form::spread: return error(tree, "`...` belongs among the items of a list or the arguments of a call");
    case Form::slice: return error(tree, "a slice stands alone between its brackets");
    default: return error(tree, "this belongs in a pattern, not in an expression");
  }
}

Expression ExpressionChecker::check(const Tree& tree, Sort wanted) {
  Expression expression = check(tree);
  if (could_be(expression.sort, wanted)) return expression;
  return error(tree, fmt::format("expected `{}`, not `{}`", to_text(wanted), to_text(expression.sort)));
}

Expression ExpressionChecker::condition(const Tree& tree) {
  Expression expression = check(tree);
  if (expression.sort == kBoolean.list()) return error(tree, "this is a list of conditions; use `all` or `any`");
  if (could_be(expression.sort, kBoolean)) return expression;
  return error(tree, fmt::format("expected a condition, not `{}`", to_text(expression.sort)));
}

Expression ExpressionChecker::apply(const Builtin& builtin, std::vector<Expression> arguments, const Tree& where) {
  const std::string_view shown = builtin.name.substr(builtin.name.rfind(' ') + 1);
  std::vector<Sort> sorts;
  for (const Expression& argument : arguments) {
    if (argument.form == Expression::Form::spread) break;
    const bool is_constrained = sorts.empty() || builtin.gives == Gives::itemwise;
    if (is_constrained && !could_be(argument.sort, builtin.takes)) {
      return error(where,
                   fmt::format("`{}` takes {}, not `{}`", shown, describe(builtin.takes), to_text(argument.sort)));
    }
    sorts.push_back(argument.sort);
  }
  if (sorts.size() < arguments.size()) {
    sorts.clear();
  } else if (sorts.size() < builtin.fewest || sorts.size() > builtin.most) {
    const bool are_few = sorts.size() < builtin.fewest;
    const char* bound = are_few ? "at least " : "at most ";
    return error(where,
                 fmt::format("`{}` takes {}{} arguments, not {}", shown, builtin.fewest == builtin.most ? "" : bound,
                             are_few ? builtin.fewest : builtin.most, sorts.size()));
  }
  return {.form = Expression::Form::builtin,
          .sort = result_sort(builtin, sorts),
          .operands = std::move(arguments),
          .callee = &builtin,
          .span = where.text};
}

Expression ExpressionChecker::binary(const Tree& tree) {
  const std::string_view symbol = tree[1].text;
  if (symbol == "and" || symbol == "or") {
    const auto form = symbol == "and" ? Expression::Form::conjunction : Expression::Form::disjunction;
    return combined(form, kBoolean, condition(tree[0]), condition(tree[2]));
  }
  Expression left = check(tree[0]);
  Expression right = check(tree[2]);
  if (symbol != "??") return apply(*find_builtin(symbol), several(std::move(left), std::move(right)), tree);
  const Sort sort = common_sort(left.sort, right.sort);
  return combined(Expression::Form::fallback, sort, std::move(left), std::move(right));
}

Expression ExpressionChecker::comparison(const Tree& tree) {
  const auto relate = [&](Expression left, std::string_view symbol, Expression right) {
    read_as_written(left, right);
    read_as_written(right, left);
    if (symbol.ends_with("in")) {
      Expression found = apply(*find_builtin("in"), several(std::move(right), std::move(left)), tree);
      return symbol == "in" ? found : apply(*find_builtin("unary not"), several(std::move(found)), tree);
    }
    const auto kind_of = [](Sort sort) { return could_be(sort, Takes::numbers) ? Kind::real : sort.kind; };
    const auto is_plain = [](Sort sort) { return sort.kind != Kind::any && sort.kind != Kind::tensor; };
    if (is_plain(left.sort) && is_plain(right.sort) && kind_of(left.sort) != kind_of(right.sort)) {
      return error(tree, fmt::format("`{}` cannot be compared with `{}`", to_text(left.sort), to_text(right.sort)));
    }
    const auto may_be_whole = [](Sort sort) { return sort.depth > 0 || sort == kAnything || sort == kTensor; };
    const bool may_give_one = (symbol == "==" || symbol == "!=") && may_be_whole(left.sort) && may_be_whole(right.sort);
    Expression related = apply(*find_builtin(symbol), several(std::move(left), std::move(right)), tree);
    if (may_give_one) related.sort = kAnything;
    return related;
  };
  Expression chain = relate(check(tree[0]), tree[1].text, check(tree[2]));
  for (size_t next = 3; next < tree.size(); next += 2) {
    Expression link = relate(check(tree[next - 1]), tree[next].text, check(tree[next + 1]));
    chain = apply(*find_builtin("chained comparison"), several(std::move(chain), std::move(link)), tree);
  }
  return chain;
}

Expression ExpressionChecker::property(const Tree& tree) {
  Expression object = check(tree[0]);
  if (const Builtin* getter = find_builtin(fmt::format(".{}", tree[1].text))) {
    return apply(*getter, several(std::move(object)), tree);
  }
  std::vector<std::string_view> names;
  for (const std::string_view known : builtin_names()) {
    if (known.starts_with('.')) names.push_back(known.substr(1));
  }
  return error(tree[1],
               fmt::format("unknown property `{}`{}", tree[1].text, syntax::did_you_mean(tree[1].text, names)));
}

Expression ExpressionChecker::index(const Tree& tree) {
  std::vector<Expression> operands = several(check(tree[0]));
  const Sort object = operands[0].sort;
  if (tree.size() == 2 && tree[1].form == Form::slice) {
    for (const Form side : {Form::from, Form::to}) {
      const Tree* bound = tree[1].find(side);
      operands.push_back(bound != nullptr ? check((*bound)[0], kInteger) : literal(None()));
    }
    return apply(*find_builtin("[:]"), std::move(operands), tree);
  }
  const bool makes_type = object == kElementType || tree.size() != 2;
  for (const Tree& position : std::span(tree.children).subspan(1)) {
    Expression size = item(position);
    // In a list of its own, a size that is unknown cannot be taken for an unknown list of sizes.
    const bool is_one_size = makes_type && (size.sort == kInteger || position.form == Form::unknown);
    operands.push_back(is_one_size ? combined(Expression::Form::list, kInteger.list(), std::move(size))
                                   : std::move(size));
  }
  if (makes_type) return apply(*find_builtin("[sizes]"), std::move(operands), tree);
  const Sort position = operands[1].sort;
  Expression picked = apply(*find_builtin("[]"), std::move(operands), tree);
  if (object.depth > 0 && position.kind == Kind::integer) picked.sort = position.depth == 0 ? object.item() : object;
  return picked;
}

Expression ExpressionChecker::list(const Tree& tree) {
  Expression made{.form = Expression::Form::list};
  for (const Tree& child : tree.children) {
    const Sort sort = made.operands.emplace_back(item(child)).sort;
    made.sort = made.operands.size() == 1 ? sort : common_sort(made.sort, sort);
  }
  made.sort = made.sort.list();
  if (!std::ranges::all_of(made.operands, is_literal)) return made;
  List items;
  for (Expression& operand : made.operands) items.push_back(std::move(operand.literal));
  return {.sort = made.sort, .literal = std::move(items)};
}

Expression ExpressionChecker::item(const Tree& tree) {
  if (tree.form != Form::spread && tree.form != Form::comprehension) return check(tree);
  Expression source = check(tree.form == Form::spread ? tree[0] : tree[2], kAnything.list());
  const Sort sort = source.sort == kTensor ? kAnything : source.sort.item();
  if (tree.form == Form::spread) return combined(Expression::Form::spread, sort, std::move(source));

  const size_t first = scope_.variables.size();
  Expression names = target(tree[1], sort, [&](const Tree& name, Sort own) { return scope_.add(name.text, own); });
  const size_t last = scope_.variables.size();
  Expression loop = combined(Expression::Form::comprehension, {}, item(tree[0]), std::move(names), std::move(source));
  loop.sort = loop.operands[0].sort;
  if (tree.size() > 3) loop.operands.push_back(condition(tree[3]));
  for (size_t hidden = first; hidden < last; ++hidden) scope_.variables[hidden].name = {};
  return loop;
}

}  // namespace regraft::engine
