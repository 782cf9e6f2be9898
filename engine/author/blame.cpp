#include "engine/author/blame.hpp"

#include <fmt/format.h>

#include "engine/author/notation.hpp"
#include "engine/language/builtins.hpp"

namespace regraft::engine {
namespace {

using Form = Expression::Form;

constexpr size_t kMostEvidence = 5;
constexpr size_t kWidestCitation = 60;

/// Empty for any other form.
std::string_view builtin_name(const Expression& expression) {
  return expression.form == Form::builtin ? std::get<const Builtin*>(expression.callee)->name : "";
}

/// Whether it only combines or compares, so that its operands tell more than it does.
bool is_logic(const Expression& expression) {
  if (expression.form == Form::builtin) return std::get<const Builtin*>(expression.callee)->sort == kBoolean;
  return expression.form == Form::conjunction || expression.form == Form::disjunction;
}

bool is_open(const Datum& value) {
  return value.is<Unknown>() || value.is<Dim>() || (value.is<List>() && std::ranges::any_of(value.as<List>(), is_open));
}

/// The part of a list's item that can be evaluated alone.
const Expression& evaluable(const Expression& item) {
  if (item.form == Form::spread) return item.operands[0];
  return item.form == Form::comprehension ? item.operands[2] : item;
}

}  // namespace

std::string cited(std::string_view span) {
  const std::string_view line = span.substr(0, span.find_first_of("\r\n"));
  return fmt::format("`{}{}`", shortened(std::string(line), kWidestCitation), line.size() < span.size() ? " ..." : "");
}

Truth Blame::truth_of(const Expression& expression) { return evaluator_.run({Line::Form::guard, expression}, frame_); }

Finding Blame::find(const Line& line) {
  if (line.form == Line::Form::guard || !value_of(line.value)) return find(line.value);
  evaluator_.run(line, frame_);
  return {line.span, fmt::format("this fails, because {}", evaluator_.failure())};
}

Finding Blame::find(const Expression& expression) {
  const std::optional<Datum> value = value_of(expression);
  const std::string failure = evaluator_.failure();
  if (const Expression* part = value ? untrue_part(expression) : failing_part(expression)) {
    Finding found = find(*part);
    if (found.span.empty()) found.span = expression.span;
    return found;
  }
  if (expression.form == Form::function) {
    if (std::optional<Finding> found = within_function(expression)) return *std::move(found);
  }
  if (value && builtin_name(expression) == "repeated variable") {
    const auto side = [&](size_t which) { return detailed_text(known_, *value_of(expression.operands[which])); };
    return {expression.span, fmt::format("this must be both {} and {}", side(0), side(1))};
  }

  std::string verdict = "this fails, because " + failure;
  if (value) verdict = truth_of(expression) ? "this is false" : "this cannot be proven";
  evidence_.clear();
  if (value) {
    add_evidence(expression);
  } else {
    add_evidence_of_parts(expression, value);
  }
  return {expression.span, evidence_.empty() ? verdict : fmt::format("{}: {}", verdict, fmt::join(evidence_, "; "))};
}

const Expression* Blame::failing_part(const Expression& expression) {
  const std::vector<Expression>& parts = expression.operands;
  if (expression.form == Form::conditional && value_of(parts[0])) return &parts[truth_of(parts[0]) == true ? 1 : 2];
  const auto found = std::ranges::find_if(parts, [&](const Expression& part) { return !value_of(evaluable(part)); });
  return found == parts.end() ? nullptr : &evaluable(*found);
}

const Expression* Blame::untrue_part(const Expression& conjunction) {
  if (conjunction.form != Form::conjunction) return nullptr;
  const Expression& left = conjunction.operands[0];
  return truth_of(left) == truth_of(conjunction) ? &left : &conjunction.operands[1];
}

std::optional<Finding> Blame::within_function(const Expression& call) {
  const Function& function = *std::get<const Function*>(call.callee);
  const std::optional<Datum> arguments = value_of({.form = Form::list, .operands = call.operands});
  if (!arguments || !arguments->is<List>() || arguments->as<List>().size() != function.parameters.size())
    return std::nullopt;
  Frame own(arguments->as<List>().begin(), arguments->as<List>().end());
  own.resize(function.frame_size);
  Blame inner(known_, evaluator_, own);
  const auto stop =
      std::ranges::find_if(function.lines, [&](const Line& line) { return evaluator_.run(line, own) != true; });
  Finding found = stop != function.lines.end() ? inner.find(*stop) : inner.find(function.result);
  found.call = call.span;
  return found;
}

void Blame::add_evidence(const Expression& expression, bool needs_contents) {
  const std::optional<Datum> value = value_of(expression);
  if (expression.form == Form::literal || !value) return;
  const bool tells_itself = !is_logic(expression) && !expression.span.empty();
  if (tells_itself) {
    std::string text = statement(expression, *value);
    if (needs_contents && value->is<ValueId>() && !known_.constant(*value)) text += ", which is no constant";
    if (evidence_.size() < kMostEvidence && std::ranges::count(evidence_, text) == 0) evidence_.push_back(text);
  }
  if (!tells_itself || is_open(*value) || value->is<None>() || value->is<bool>())
    add_evidence_of_parts(expression, value);
}

void Blame::add_evidence_of_parts(const Expression& expression, const std::optional<Datum>& value) {
  const std::string_view name = builtin_name(expression);
  const bool reads_contents = !name.empty() && (!name.starts_with('.') || name == ".elements");
  for (const Expression& part : expression.operands) {
    const Expression& own = evaluable(part);
    // A tensor's type says all that its shape would.
    const bool is_shape = name == "[]" && builtin_name(own) == ".shape";
    add_evidence(is_shape ? own.operands[0] : own, !is_shape && reads_contents && (!value || is_open(*value)));
  }
}

std::string Blame::statement(const Expression& expression, const Datum& value) {
  const std::vector<Expression>& parts = expression.operands;
  const std::string_view name = builtin_name(expression);
  if (expression.form == Form::fact && value.is<Unknown>())
    return fmt::format("no arm shows {}", cited(expression.span));
  if ((name == ".shape" || name == ".rank") && value.is<Unknown>())
    return fmt::format("the rank of {} is unknown", cited(parts[0].span));
  if (name == "[]" && builtin_name(parts[0]) == ".shape" && !value.is<List>() && is_open(value)) {
    if (const auto shape = value_of(parts[0]); shape && shape->is<Unknown>()) return statement(parts[0], *shape);
    return fmt::format("the size of axis {} of {} is unknown",
                       detailed_text(known_, value_of(parts[1]).value_or(Unknown())), cited(parts[0].operands[0].span));
  }
  const bool has_provenance = provenance_ && expression.form == Form::variable;
  return fmt::format("{} is {}{}", cited(expression.span),
                     value.is<Unknown>() ? "unknown" : detailed_text(known_, value),
                     has_provenance ? provenance_(expression.slot) : "");
}

}  // namespace regraft::engine
