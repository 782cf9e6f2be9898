#include "engine/language/pattern_checker.hpp"

#include <fmt/format.h>

#include <array>
#include <cctype>

#include "engine/language/conversion.hpp"
#include "engine/language/sorts.hpp"

namespace regraft::engine {
namespace {

using syntax::Form;
using syntax::Tree;

bool begins_with_operator(const Pattern& pattern) {
  return std::holds_alternative<std::shared_ptr<NodePattern>>(pattern.content) ||
         std::holds_alternative<std::shared_ptr<PatternCall>>(pattern.content);
}

bool is_spelled_literal(const Tree& tree) {
  if (tree.form == Form::list) return std::ranges::all_of(tree.children, is_spelled_literal);
  return tree.form == Form::integer || tree.form == Form::real || tree.form == Form::string;
}

std::vector<bool> bound_flags(const Scope& scope) {
  std::vector<bool> flags;
  flags.reserve(scope.variables.size());
  for (const Variable& known : scope.variables) flags.push_back(known.is_bound);
  return flags;
}

}  // namespace

Arm PatternChecker::root(const Tree& arm_tree) {
  Arm checked = arm(arm_tree[0], std::span(arm_tree.children).subspan(1));
  if (!begins_with_operator(checked.pattern))
    expressions_.error(arm_tree[0], "this pattern must begin with an operator");
  return checked;
}

Arm PatternChecker::arm(const Tree& pattern, std::span<const Tree> conditions) {
  Afterwards afterwards;
  Arm checked{operand(pattern, kTensor, afterwards), std::move(afterwards.agreements)};
  if (checked.pattern.is_variadic)
    expressions_.error(pattern, "this stands for several operands, so it belongs in an operator");
  for (const auto& line : afterwards.lines) checked.lines.push_back(line());
  for (const Tree& condition : conditions) {
    std::vector<Line> agreements;
    checked.lines.push_back(expressions_.line(condition, &agreements));
    std::ranges::move(agreements, std::back_inserter(checked.lines));
  }
  return checked;
}

std::vector<Arm> PatternChecker::arms(const Tree& list) {
  std::vector<Arm> checked;
  std::vector<std::vector<bool>> bound_by_arm;
  for (const Tree& tree : list.children) {
    for (Variable& known : scope_.variables) known.is_bound = known.is_input;
    checked.push_back(arm(tree[0], std::span(tree.children).subspan(1)));
    bound_by_arm.push_back(bound_flags(scope_));
  }
  for (size_t position = 0; position < scope_.variables.size(); ++position) {
    Variable& known = scope_.variables[position];
    known.is_bound = true;
    for (size_t which = 0; which < checked.size() && !known.is_input && !known.name.empty(); ++which) {
      if (position < bound_by_arm[which].size() && bound_by_arm[which][position]) continue;
      checked[which].lines.push_back({Line::Form::let, literal(None()), variable(known.slot)});
    }
  }
  return checked;
}

std::vector<Line> PatternChecker::lines(const Tree& block) {
  std::vector<Line> checked;
  for (const Tree& tree : block.children) {
    if (tree.form != Form::readers) {
      checked.push_back(expressions_.line(tree));
      continue;
    }
    Line readers{Line::Form::each_reader, expressions_.check(tree[0], kTensor)};
    readers.gathering = gathering([&] { return root(tree[1]); }, tree.size() > 2 ? &tree[2] : nullptr);
    readers.span = tree.text;
    checked.push_back(std::move(readers));
  }
  return checked;
}

std::shared_ptr<Gathering> PatternChecker::gathering(const std::function<Arm()>& check_arm, const Tree* key) {
  const std::vector<bool> was_bound = bound_flags(scope_);
  auto gathered = std::make_shared<Gathering>(Gathering{check_arm()});
  if (key != nullptr) gathered->key = expressions_.check(*key, kInteger);
  for (size_t position = 0; position < scope_.variables.size(); ++position) {
    Variable& known = scope_.variables[position];
    if (!known.is_bound || known.is_input || (position < was_bound.size() && was_bound[position])) continue;
    gathered->collected.push_back(known.slot);
    known.sort = known.sort.list();
  }
  return gathered;
}

Pattern PatternChecker::operand(const Tree& tree, Sort sort, Afterwards& afterwards) {
  Pattern pattern = without_span(tree, sort, afterwards);
  pattern.span = tree.text;
  return pattern;
}

Pattern PatternChecker::without_span(const Tree& tree, Sort sort, Afterwards& afterwards) {
  const auto marked = [&](bool Pattern::* flag, Sort inner_sort) {
    Pattern pattern = operand(tree[0], inner_sort, afterwards);
    pattern.*flag = true;
    return pattern;
  };
  switch (tree.form) {
    case Form::optional: return marked(&Pattern::is_optional, sort);
    case Form::shared: return marked(&Pattern::is_shared, sort);
    case Form::constant:
      if (tree[0].form == Form::spread) expressions_.error(tree, "write this as `each const name`");
      return marked(&Pattern::is_constant, sort);
    case Form::spread:
      if (tree[0].form != Form::name)
        expressions_.error(tree, "only a name takes `...`; to match every operand, write `each PATTERN`");
      return marked(&Pattern::is_variadic, sort.list());
    case Form::each: return each(tree[0], afterwards);
    case Form::binding: return binding(tree, sort, afterwards);
    case Form::call: {
      const Definition* definition = tree[0].size() == 1 ? file_.find(tree[0].text) : nullptr;
      const bool is_function =
          definition != nullptr ? definition->tree->form == Form::function : find_builtin(tree[0].text) != nullptr;
      if (is_function) break;
      if (definition != nullptr && definition->tree->form == Form::pattern)
        return {.content = use(*definition, &tree, afterwards)};
      return {.content = node(tree, afterwards)};
    }
    case Form::name:
    case Form::property: {
      const char initial = (tree.form == Form::name ? tree : tree[1]).text[0];
      if (purpose_ != Purpose::search || std::isupper(static_cast<unsigned char>(initial)) == 0) break;
      const Tree name{.form = Form::name, .text = tree.text};
      const std::array<Tree, 2> parts{
          {{.form = Form::list, .text = tree.text, .children = {&name, 1}}, {.form = Form::list}}};
      return {.content = node({.form = Form::call, .children = parts}, afterwards)};
    }
    case Form::tuple:
      if (tree.size() == 1) return operand(tree[0], sort, afterwards);
      break;
    default: break;
  }
  const auto content = leaf(tree, sort, afterwards);
  if (const Slot* slot = std::get_if<Slot>(&content)) return {.names = {*slot}};
  if (const Datum* value = std::get_if<Datum>(&content)) return {.is_optional = value->is<None>(), .content = *value};
  return {};
}

std::variant<std::monostate, Datum, Slot> PatternChecker::leaf(const Tree& tree, Sort sort, Afterwards& afterwards) {
  if (tree.text == "_") return {};
  const bool is_name = tree.form == Form::name;
  if (is_name ? expressions_.named_constant(tree.text).has_value() : is_spelled_literal(tree)) {
    return expressions_.check(tree, sort).literal;
  }
  if (is_name) return expressions_.bind(tree, sort, &afterwards.agreements);
  const Slot slot = scope_.temporary();
  afterwards.lines.emplace_back(
      [this, &tree, slot, sort] { return agreement(variable(slot), expressions_.check(tree, sort), tree.text); });
  return slot;
}

Pattern PatternChecker::binding(const Tree& tree, Sort sort, Afterwards& afterwards) {
  const Tree& target = tree[0];
  Pattern pattern = operand(tree[1], sort, afterwards);
  const auto bind = [&](const Tree& name, Sort own) { return expressions_.bind(name, own, &afterwards.agreements); };
  if (target.form == Form::name) {
    pattern.names.push_back(bind(target, pattern.is_variadic ? sort.list() : sort));
    return pattern;
  }
  ResultsPattern results;
  for (const Tree& name : target.children) {
    if (name.form != Form::name) {
      expressions_.error(name, "expected the name of one result");
    } else if (target.form == Form::spread) {
      results.all = bind(name, kTensor.list());
    } else {
      results.named.push_back(bind(name, kTensor));
    }
    // Naming a result says that it may be read.
    if (Variable* named = scope_.find(name.text)) named->is_used = true;
  }
  if (const auto* node_pattern = std::get_if<std::shared_ptr<NodePattern>>(&pattern.content)) {
    (*node_pattern)->results = std::move(results);
  } else {
    expressions_.error(target, "only an operator has several results");
  }
  return pattern;
}

Pattern PatternChecker::each(const Tree& item, Afterwards& afterwards) {
  const Slot operands = scope_.temporary();
  afterwards.lines.emplace_back([this, &item, operands] {
    return Line{
        Line::Form::each_operand, variable(operands), {}, gathering([&] { return arm(item, {}); }, nullptr), item.text};
  });
  return {.is_variadic = true, .names = {operands}};
}

std::vector<const Declaration*> PatternChecker::candidates(const Tree& names) {
  std::vector<const Declaration*> found;
  for (const Tree& name : names.children) {
    if (const OperatorFamily* family = checker_.family(file_, name.text)) {
      for (const Declaration& declaration : family->declarations) found.push_back(&declaration);
    } else if (checker_.is_trait(name.text)) {
      for (const auto& [spelling, any] : checker_.program().operators) {
        for (const Declaration& declaration : any.declarations) {
          if (std::ranges::count(declaration.traits, name.text) > 0) found.push_back(&declaration);
        }
      }
    } else if (const Definition* other = file_.find(name.text); other != nullptr && other->tree->form != Form::broken) {
      expressions_.error(name, fmt::format("`{}` is no operator, so it cannot stand here", name.text));
    } else {
      checker_.report_unknown(file_, name.text);
    }
  }
  return found;
}

std::shared_ptr<NodePattern> PatternChecker::node(const Tree& call, Afterwards& afterwards) {
  auto pattern = std::make_shared<NodePattern>(NodePattern{candidates(call[0])});
  pattern->span = call[0].text;
  pattern->is_partial = purpose_ == Purpose::search;
  expressions_.check_signature(pattern->candidates, call, pattern->is_partial);
  for (const Tree& tree : call[1].children) {
    if (!pattern->operands.empty() && pattern->operands.back().is_variadic) {
      expressions_.error(tree, "nothing can follow all further operands");
    }
    pattern->operands.push_back(operand(tree, kTensor, afterwards));
  }
  for (const Tree& tree : call.size() > 2 ? call[2].children : std::span<const Tree>()) {
    if (tree.form == Form::rest) {
      pattern->allows_other_attributes = true;
      if (tree.size() > 0)
        pattern->other_attributes = expressions_.bind(tree[0], kAnything.list().list(), &afterwards.agreements);
      continue;
    }
    const AttributeDeclaration* declared = expressions_.attribute_of(pattern->candidates, tree[0]);
    const Sort sort = declared != nullptr ? declared->sort : kAnything;
    auto content = leaf(tree.children.back(), sort, afterwards);
    if (Datum* value = std::get_if<Datum>(&content); value != nullptr && conforms(*value, sort))
      *value = conformed(*value, sort);
    pattern->attributes.push_back({tree[0].text, std::move(content), tree.text});
  }
  return pattern;
}

}  // namespace regraft::engine
