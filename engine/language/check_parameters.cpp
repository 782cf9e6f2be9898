// The part of Checker that gives `param` lines their values.
#include <fmt/format.h>

#include <regraft/error.hpp>

#include "engine/language/expression_checker.hpp"

namespace regraft::engine {
namespace {

using syntax::Form;
using syntax::Tree;

Expression plain_value(ExpressionChecker& expressions, const Tree& tree, Sort sort) {
  Expression value = expressions.check(tree, sort);
  if (value.form == Expression::Form::literal) return value;
  return expressions.error(tree, "a parameter is a number, a string, a boolean, an element type or a list of those");
}

}  // namespace

Datum Checker::parameter(const Definition& definition) {
  const Tree& tree = *definition.tree;
  if (const auto found = parameters_.find(&tree); found != parameters_.end()) return found->second;
  Datum value = Unknown();
  const bool is_checked = within(definition, [&] {
    size_t frame_size = 0;
    Scope scope(frame_size);
    ExpressionChecker expressions(*this, *definition.file, scope);
    const Tree* annotation = tree.find(Form::annotation);
    const Sort stated = annotation != nullptr ? expressions.sort_named((*annotation)[0]) : kAnything;
    const Expression fallback = plain_value(expressions, tree.children.back(), stated);
    value = setting(tree[0].text, annotation != nullptr ? stated : fallback.sort).value_or(fallback.literal);
  });
  if (!is_checked) error(*definition.file, tree[0].text, fmt::format("`{}` depends on itself", tree[0].text));
  return parameters_[&tree] = value;
}

std::optional<Datum> Checker::setting(std::string_view name, Sort sort) {
  const auto found = files_.settings().find(std::string(name));
  if (found == files_.settings().end()) return std::nullopt;
  const std::string& text = found->second;
  if (sort == kString && !text.starts_with('"')) return text;

  const RuleFile file{&program_.sources.emplace_back(syntax::Source{fmt::format("--set {}", name), text})};
  const syntax::Forest parsed = parse_part(*file.source, syntax::Part::expression, diagnostics_);
  const Tree* tree = parsed.trees.empty() ? nullptr : parsed.trees.data();
  if (tree == nullptr) return std::nullopt;
  size_t frame_size = 0;
  Scope scope(frame_size);
  ExpressionChecker expressions(*this, file, scope);
  return plain_value(expressions, *tree, sort).literal;
}

void Checker::check_settings() {
  std::vector<std::string_view> names;
  for (const RuleFile& file : files_.all()) {
    for (const Tree& tree : file.forest.trees) {
      if (tree.form == Form::param) names.push_back(tree[0].text);
    }
  }
  for (const auto& [name, text] : files_.settings()) {
    if (std::ranges::count(names, name) == 0 && diagnostics_.empty())
      throw Error(fmt::format("there is no parameter {:?} to set{}", name, syntax::did_you_mean(name, names)));
  }
}

}  // namespace regraft::engine
