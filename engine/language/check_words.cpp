// The part of ExpressionChecker that reads single words: numbers, strings and names.
#include <fmt/format.h>

#include <cctype>
#include <charconv>

#include "engine/language/expression_checker.hpp"

namespace regraft::engine {

using syntax::Form;
using syntax::Tree;

int64_t ExpressionChecker::integer(const Tree& tree) {
  int64_t value = 0;
  if (std::from_chars(tree.text.begin(), tree.text.end(), value).ec != std::errc()) {
    error(tree, "this number does not fit 64 bits");
  }
  return value;
}

Expression ExpressionChecker::string(const Tree& tree) {
  constexpr std::string_view kEscapes = "nt\"\\";
  constexpr std::string_view kEscaped = "\n\t\"\\";
  std::string text;
  for (size_t position = 1; position + 1 < tree.text.size(); ++position) {
    if (tree.text[position] != '\\') {
      text += tree.text[position];
    } else if (const size_t escape = kEscapes.find(tree.text[++position]); escape != std::string_view::npos) {
      text += kEscaped[escape];
    } else {
      checker_.error(file_, tree.text.substr(position - 1, 2), R"(the escapes are `\n`, `\t`, `\"` and `\\`)");
    }
  }
  return literal(std::move(text));
}

std::optional<Datum> ExpressionChecker::named_constant(std::string_view name) {
  if (scope_.find(name) != nullptr) return std::nullopt;
  if (name == "none") return None();
  if (name == "true" || name == "false") return Datum(name == "true");
  if (name == "inf") return Datum(std::numeric_limits<double>::infinity());
  if (name == "nan") return Datum(std::numeric_limits<double>::quiet_NaN());
  if (const auto type = element_type_named(name)) return Datum(*type);
  const Definition* definition = file_.find(name);
  if (definition != nullptr && definition->tree->form == Form::param) return checker_.parameter(*definition);
  return std::nullopt;
}

Expression ExpressionChecker::name(const Tree& tree) {
  if (scope_.on_missing && scope_.find(tree.text) == nullptr) scope_.on_missing(tree.text);
  if (Variable* found = scope_.find(tree.text)) {
    found->is_used = true;
    if (found->is_bound) return variable(found->slot, found->sort);
    return error(tree, fmt::format("this arm does not bind `{}`", tree.text));
  }
  if (auto constant = named_constant(tree.text)) return literal(*std::move(constant));
  if (tree.text == "opset") return {.form = Expression::Form::opset, .sort = kInteger};
  if (place_ == Place::test && std::isupper(static_cast<unsigned char>(tree.text[0])) != 0) {
    return literal(Dim::named(tree.text));
  }
  std::vector<std::string_view> names{"none", "true", "false", "opset"};
  for (const Variable& known : scope_.variables) names.push_back(known.name);
  for (const auto& [own, definition] : file_.definitions) {
    if (definition.tree->form == Form::param) names.push_back(own);
  }
  for (const ElementTraits& type : all_element_types()) names.push_back(type.name);
  return error(tree, fmt::format("unknown variable `{}`{}", tree.text, syntax::did_you_mean(tree.text, names)));
}

}  // namespace regraft::engine
