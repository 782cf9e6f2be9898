// The part of ExpressionChecker that resolves calls.
#include <fmt/format.h>

#include <set>

#include "engine/language/expression_checker.hpp"
#include "engine/language/sorts.hpp"

namespace regraft::engine {
namespace {

using syntax::Form;
using syntax::Tree;

constexpr std::string_view kSameOperator = ".op";

bool stands_for_several(const Tree& operand) {
  if (operand.form == Form::constant || operand.form == Form::shared) return stands_for_several(operand[0]);
  return operand.form == Form::spread || operand.form == Form::each;
}

/// What keeps a call or pattern from fitting a declaration in any of its versions, or nothing.
std::string misfit(const Declaration& declaration, const Tree& call, bool may_lack) {
  const size_t count = call[1].size();
  const bool is_open = std::ranges::any_of(call[1].children, stands_for_several);
  const std::span<const Tree> attributes = call.size() > 2 ? call[2].children : std::span<const Tree>();
  const auto is_given = [&](std::string_view name) {
    return std::ranges::any_of(attributes,
                               [&](const Tree& given) { return given.form == Form::rest || given[0].text == name; });
  };
  const std::string_view op = declaration.family->qualified_name;
  if (!is_open && count > 0 && declaration.operand(count - 1) == nullptr) {
    return fmt::format("`{}` takes at most {} operands, not {}", op, declaration.operands.size(), count);
  }
  if (may_lack) return {};
  for (size_t position = count; !is_open && position < declaration.operands.size(); ++position) {
    const OperandDeclaration& operand = declaration.operands[position];
    const bool is_always_needed =
        operand.twin ? !is_given(operand.name) : operand.versions.since <= declaration.versions.since;
    if (operand.arity == Arity::required && is_always_needed)
      return fmt::format("`{}` needs its operand `{}`", op, operand.name);
  }
  for (const AttributeDeclaration& attribute : declaration.attributes) {
    if (attribute.is_required && !attribute.twin && attribute.versions.since <= declaration.versions.since &&
        !is_given(attribute.name)) {
      return fmt::format("`{}` needs its attribute `{}`, which has no default", op, attribute.name);
    }
  }
  return {};
}

}  // namespace

void ExpressionChecker::check_signature(std::span<const Declaration* const> declarations, const Tree& call,
                                        bool may_lack) {
  std::set<std::string_view> names;
  for (const Tree& attribute : call.size() > 2 ? call[2].children : std::span<const Tree>()) {
    if (attribute.form == Form::attribute && !names.insert(attribute[0].text).second)
      error(attribute[0], fmt::format("`{}` is given twice", attribute[0].text));
  }
  std::string complaint;
  for (const Declaration* declaration : declarations) {
    complaint = misfit(*declaration, call, may_lack);
    if (complaint.empty()) return;
  }
  if (!complaint.empty()) error(call[0], complaint);
}

const AttributeDeclaration* ExpressionChecker::attribute_of(std::span<const Declaration* const> declarations,
                                                            const Tree& name) {
  for (const Declaration* declaration : declarations) {
    if (const AttributeDeclaration* found = declaration->attribute(name.text)) return found;
  }
  if (declarations.empty()) return nullptr;
  std::vector<std::string_view> names;
  for (const Declaration* declaration : declarations) {
    for (const AttributeDeclaration& attribute : declaration->attributes) names.push_back(attribute.name);
  }
  error(name, fmt::format("`{}` has no attribute `{}`{}", declarations.front()->family->qualified_name, name.text,
                          syntax::did_you_mean(name.text, names)));
  return nullptr;
}

Expression ExpressionChecker::call(const Tree& tree) {
  if (tree[0].size() > 1)
    return error(tree[0], "`|` belongs in a pattern; build the matched operator with `name.op(...)`");
  const Tree& callee = tree[0][0];
  const Definition* definition = file_.find(callee.text);
  if (definition == nullptr) {
    const OperatorFamily* family = checker_.family(file_, callee.text);
    if (family != nullptr || callee.text.ends_with(kSameOperator)) return node(tree, family);
  }
  const Builtin* builtin = find_builtin(callee.text);
  if (definition == nullptr && builtin == nullptr && callee.text != "inline") {
    checker_.report_unknown(file_, callee.text);
    node(tree, nullptr);
    return literal(Unknown());
  }
  if (definition != nullptr && definition->tree->form == Form::broken) return literal(Unknown());
  if (tree.size() > 2) error(tree[2], fmt::format("`{}` is no operator, so it takes no attributes", callee.text));
  if (definition != nullptr) return call(*definition, tree);
  if (builtin == nullptr) {
    return {.form = Expression::Form::inlined, .sort = kTensor.list(), .operands = arguments(tree, {&kBody, 1})};
  }
  std::vector<Expression> given;
  for (const Tree& argument : tree[1].children) given.push_back(item(argument));
  return apply(*builtin, std::move(given), tree);
}

Expression ExpressionChecker::call(const Definition& definition, const Tree& tree) {
  const Tree& callee = tree[0];
  if (definition.tree->form == Form::pattern)
    return error(callee, fmt::format("`{}` is a pattern: it matches, and cannot be built", callee.text));
  if (definition.tree->form == Form::param)
    return error(callee, fmt::format("`{}` is a parameter, and cannot be called", callee.text));
  if (definition.tree->form == Form::fact) {
    if (const Fact* fact = checker_.fact(definition)) {
      return {
          .form = Expression::Form::fact, .sort = kBoolean, .operands = arguments(tree, {&kTensor, 1}), .callee = fact};
    }
  } else if (const Function* function = checker_.function(definition)) {
    return {.form = Expression::Form::function,
            .sort = function->result.sort,
            .operands = arguments(tree, function->parameters),
            .callee = function};
  }
  return error(callee, fmt::format("`{}` calls itself, or lies under too many other calls", callee.text));
}

std::vector<Expression> ExpressionChecker::arguments(const Tree& call, std::span<const Sort> parameters) {
  const Tree& given = call[1];
  const bool is_open = given.find(Form::spread) != nullptr;
  if (!is_open && given.size() != parameters.size()) {
    error(call[0], fmt::format("`{}` takes {} arguments, not {}", call[0].text, parameters.size(), given.size()));
  }
  std::vector<Expression> checked;
  for (const Tree& argument : given.children) {
    const size_t position = checked.size();
    checked.push_back(!is_open && position < parameters.size() ? check(argument, parameters[position])
                                                               : item(argument));
  }
  return checked;
}

Expression ExpressionChecker::native(const Tree& tree) {
  const std::string_view name = tree[0].text;
  const Native* native = checker_.natives().find(name);
  if (native == nullptr) {
    return error(tree[0],
                 fmt::format("unknown native `{}`{}", name, syntax::did_you_mean(name, checker_.natives().names())));
  }
  std::vector<Sort> parameters;
  parameters.reserve(native->parameters.size());
  for (const NativeParameter& parameter : native->parameters) parameters.push_back(parameter.sort);
  return {.form = Expression::Form::native,
          .sort = native->result,
          .operands = arguments(tree, parameters),
          .callee = native};
}

Expression ExpressionChecker::node(const Tree& tree, const OperatorFamily* family) {
  std::vector<const Declaration*> declarations;
  if (family != nullptr) {
    for (const Declaration& declaration : family->declarations) declarations.push_back(&declaration);
  }
  check_signature(declarations, tree);

  Expression operands{.form = Expression::Form::list};
  for (const Tree& operand : tree[1].children) {
    operands.operands.push_back(operand.form == Form::spread ? item(operand) : check(operand, kTensor));
  }
  Expression attributes{.form = Expression::Form::list};
  std::vector<Expression> forwarded;
  for (const Tree& attribute : tree.size() > 2 ? tree[2].children : std::span<const Tree>()) {
    if (attribute.form == Form::attribute) {
      const AttributeDeclaration* declared = attribute_of(declarations, attribute[0]);
      attributes.operands.push_back(
          {.form = Expression::Form::list,
           .operands = {literal(std::string(attribute[0].text)),
                        check(attribute.children.back(), declared != nullptr ? declared->sort : kAnything)}});
    } else if (attribute.size() == 0) {
      error(attribute, "name the attributes to forward, as in `..rest`");
    } else {
      forwarded.push_back(
          {.form = Expression::Form::spread, .operands = {check(attribute[0], kAnything.list().list())}});
    }
  }
  std::ranges::move(forwarded, std::back_inserter(attributes.operands));

  Expression built{.form = Expression::Form::node, .sort = kTensor, .callee = family};
  built.operands.push_back(std::move(operands));
  built.operands.push_back(std::move(attributes));
  if (const std::string_view callee = tree[0].text; family == nullptr && callee.ends_with(kSameOperator)) {
    built.operands.push_back(check({.text = callee.substr(0, callee.size() - kSameOperator.size())}, kTensor));
  }
  return built;
}

}  // namespace regraft::engine
