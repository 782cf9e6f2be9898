// The part of ExpressionChecker that binds variables.
#include <fmt/format.h>

#include <array>
#include <cctype>

#include "engine/language/expression_checker.hpp"
#include "engine/language/sorts.hpp"

namespace regraft::engine {

using syntax::Form;
using syntax::Tree;

Slot ExpressionChecker::declare(const Tree& name, Sort sort) { return bind(name, sort, nullptr); }

Slot ExpressionChecker::bind(const Tree& name, Sort sort, std::vector<Line>* agreements) {
  if (name.text == "_") return scope_.temporary();
  if (std::isupper(static_cast<unsigned char>(name.text[0])) != 0) {
    error(name, fmt::format("a variable begins with a small letter, and an operator is written `{}(...)`", name.text));
  }
  Variable* earlier = scope_.find(name.text);
  if (earlier == nullptr) return scope_.add(name.text, sort);
  if (!earlier->is_bound) {
    earlier->is_bound = true;
    earlier->sort = common_sort(earlier->sort, sort);
    return earlier->slot;
  }
  earlier->is_used = true;
  const Slot second = scope_.temporary();
  if (agreements == nullptr) {
    error(name, fmt::format("`{}` is already bound", name.text));
  } else {
    agreements->push_back(agreement(variable(earlier->slot), variable(second), name.text));
  }
  return second;
}

Expression ExpressionChecker::target(const Tree& tree, Sort sort,
                                     const std::function<Slot(const Tree&, Sort)>& slot_of) {
  if (tree.form == Form::name) return variable(slot_of(tree, sort));
  if (tree.form == Form::spread) return {.form = Expression::Form::spread, .slot = slot_of(tree[0], sort)};
  if (!could_be(sort, Takes::list)) error(tree, fmt::format("`{}` cannot be taken apart", to_text(sort)));
  Expression names{.form = Expression::Form::list};
  for (const Tree& part : tree.children) {
    if (part.form == Form::spread) error(part, "`...` names all results, so it stands alone");
    names.operands.push_back(target(part, sort == kTensor ? kAnything : sort.item(), slot_of));
  }
  return names;
}

Line ExpressionChecker::line(const Tree& tree, std::vector<Line>* agreements) {
  if (tree.form == Form::readers)
    return {Line::Form::guard, error(tree, "`each reader` belongs in a rule or a pattern")};
  if (tree.form != Form::binding)
    return {
        .form = Line::Form::guard, .value = condition(tree.form == Form::guard ? tree[0] : tree), .span = tree.text};
  Line let{.form = Line::Form::let, .value = check(tree[1]), .span = tree.text};
  const bool names_results = let.value.form == Expression::Form::node && tree[0].form != Form::name;
  let.target = target(tree[0], names_results ? kTensor.list() : let.value.sort,
                      [&](const Tree& name, Sort sort) { return bind(name, sort, agreements); });
  return let;
}

std::vector<Line> ExpressionChecker::lines(const Tree& block) {
  std::vector<Line> checked;
  checked.reserve(block.size());
  for (const Tree& tree : block.children) checked.push_back(line(tree));
  return checked;
}

std::shared_ptr<const GraphLiteral> ExpressionChecker::graph(const Tree& parameters, const Tree& block) {
  const size_t outer_count = scope_.variables.size();
  auto graph = std::make_shared<GraphLiteral>();
  for (const Tree& parameter : parameters.children) {
    const Tree* annotation = parameter.find(Form::annotation);
    Expression type = annotation != nullptr ? check((*annotation)[0]) : literal(Unknown());
    if (!could_be(type.sort, kTensorType) && type.sort != kElementType)
      error(*annotation, "expected a type such as `f32[N, 3]`");
    graph->inputs.push_back({parameter[0].text, declare(parameter[0], kTensor), std::move(type)});
  }
  for (const Tree& tree : std::span(block.children).first(block.size() - 1)) {
    if (tree.form != Form::binding) error(tree, "only the last line of a graph has no `name =`");
    graph->lines.push_back(line(tree));
  }
  const Tree& last = block.children.back();
  graph->outputs = last.form == Form::binding ? error(last, "a graph ends with its output") : check(last);
  scope_.variables.resize(outer_count);
  return graph;
}

int ExpressionChecker::version(const Tree& tree) {
  const int64_t number = integer(tree);
  if (number < 0 || !std::in_range<int>(number)) error(tree, "this is no version of an operator set");
  return static_cast<int>(number);
}

Sort ExpressionChecker::sort_named(const Tree& tree) {
  if (tree.form == Form::list && tree.size() == 1) return sort_named(tree[0]).list();
  std::vector<std::string> spellings;
  for (const Sort sort : {kAnything, kBoolean, kInteger, kReal, kString, kElementType, kTensor, kBody}) {
    if (spellings.emplace_back(to_text(sort)) == tree.text) return sort;
  }
  return error(tree, fmt::format("the sorts are {}, and lists such as [int]", fmt::join(spellings, ", "))).sort;
}

}  // namespace regraft::engine
