// Whether a rule's pattern is certain to match what the rule builds. In doubt, it is not.
#include <ranges>

#include "engine/author/warnings.hpp"
#include "engine/language/builtins.hpp"

namespace regraft::engine {
namespace {

using Form = Expression::Form;

bool calls(const Expression& expression, std::string_view builtin) {
  return expression.form == Form::builtin && std::get<const Builtin*>(expression.callee)->name == builtin;
}

/// A `fn` may hold an `if`, and a choice may end the repetition.
bool may_stop(const Expression& expression) {
  return expression.form == Form::function || expression.form == Form::conditional ||
         std::ranges::any_of(expression.operands, may_stop);
}

bool is_bound_by(const Pattern& pattern, const Expression& expression) {
  const Expression& own = expression.form == Form::spread ? expression.operands[0] : expression;
  return own.form == Form::variable && std::ranges::count(pattern.names, own.slot) > 0;
}

class SelfMatch {
 public:
  SelfMatch(const Rule& rule, const NodePattern& root) : rule_(rule), root_(root) {}

  [[nodiscard]] const Expression* find(const Expression& written) const {
    const Expression& expression = *resolved(&written);
    if (expression.form == Form::node && matches(root_, rule_.arm.pattern, expression)) return &expression;
    // What a builtin such as `const` takes does not stay in the graph.
    if (expression.form != Form::node && expression.form != Form::list) return nullptr;
    if (!searched_.insert(&expression).second) return nullptr;
    for (const Expression& part : expression.operands) {
      if (const Expression* found = find(part)) return found;
    }
    return nullptr;
  }

 private:
  /// What a `let` makes a variable stand for.
  [[nodiscard]] const Expression* resolved(const Expression* expression) const {
    for (const Line& line : std::views::reverse(rule_.arm.lines)) {
      if (expression->form == Form::variable && line.target.form == Form::variable &&
          line.target.slot == expression->slot)
        expression = &line.value;
    }
    return expression;
  }

  [[nodiscard]] bool matches(const Pattern& pattern, const Expression& written) const {
    const Expression& expression = *resolved(&written);
    if (is_bound_by(pattern, expression)) return true;
    if (expression.form == Form::spread) return false;
    const bool is_literal = expression.form == Form::literal;
    if (is_literal && expression.literal.is<None>()) return pattern.is_optional && pattern.content.index() == 0;
    if (pattern.is_constant && !is_literal && !calls(expression, "const") && !calls(expression, "tensor")) return false;
    if (const Datum* literal = std::get_if<Datum>(&pattern.content))
      return is_literal && expression.literal == *literal;
    const auto* node = std::get_if<std::shared_ptr<NodePattern>>(&pattern.content);
    return node != nullptr ? expression.form == Form::node && matches(**node, pattern, expression)
                           : pattern.content.index() == 0;
  }

  [[nodiscard]] bool matches(const NodePattern& node, const Pattern& whole, const Expression& built) const {
    const auto candidate =
        std::ranges::find(node.candidates, std::get<const OperatorFamily*>(built.callee), &Declaration::family);
    const bool is_known = candidate != node.candidates.end();
    if (!is_known && (built.operands.size() < 3 || !is_bound_by(whole, built.operands[2]))) return false;
    if (!have_attributes(node, built.operands[1].operands)) return false;
    const std::vector<Expression>& operands = built.operands[0].operands;
    const bool may_swap = is_known && (*candidate)->behaviour.is_commutative && operands.size() == 2;
    return have_operands(node, operands) ||
           (may_swap && node.operands.size() == 2 && matches(node.operands[0], operands[1]) &&
            matches(node.operands[1], operands[0]));
  }

  [[nodiscard]] bool have_operands(const NodePattern& node, const std::vector<Expression>& operands) const {
    for (size_t position = 0; position < node.operands.size(); ++position) {
      const Pattern& pattern = node.operands[position];
      if (pattern.is_variadic) return true;
      if (position < operands.size() ? !matches(pattern, operands[position]) : !pattern.is_optional) return false;
    }
    return operands.size() <= node.operands.size();
  }

  static bool have_attributes(const NodePattern& node, const std::vector<Expression>& given) {
    const auto name_of = [](const Expression& pair) {
      return pair.form == Form::list ? std::string_view(pair.operands[0].literal.as<std::string>()) : "";
    };
    const auto is_allowed = [&](const Expression& pair) {
      return node.allows_other_attributes ||
             std::ranges::count(node.attributes, name_of(pair), &AttributePattern::name) > 0;
    };
    const auto is_met = [&](const AttributePattern& attribute) {
      const Datum* literal = std::get_if<Datum>(&attribute.content);
      const auto pair = std::ranges::find(given, attribute.name, name_of);
      return literal == nullptr || (pair != given.end() && pair->operands[1].literal == *literal);
    };
    return std::ranges::all_of(given, is_allowed) && std::ranges::all_of(node.attributes, is_met);
  }

  const Rule& rule_;
  const NodePattern& root_;
  mutable std::set<const Expression*> searched_;
};

}  // namespace

const Expression* self_match(const Rule& rule) {
  const auto* root = std::get_if<std::shared_ptr<NodePattern>>(&rule.arm.pattern.content);
  const auto is_guard = [](const Line& line) { return line.form != Line::Form::let || may_stop(line.value); };
  if (root == nullptr || std::ranges::any_of(rule.arm.lines, is_guard) || may_stop(rule.replacement)) return nullptr;
  return SelfMatch(rule, **root).find(rule.replacement);
}

}  // namespace regraft::engine
