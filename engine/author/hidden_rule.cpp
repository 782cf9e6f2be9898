// Whether one rule takes all of another's matches. In doubt, it does not.
#include "engine/author/warnings.hpp"

namespace regraft::engine {
namespace {

using Form = Test::Form;

bool covers(const Coverage& wide, const Coverage& narrow) {
  return wide.operands >= narrow.operands && wide.results >= narrow.results &&
         (wide.has_all_attributes ||
          (!narrow.has_all_attributes && std::ranges::includes(wide.attributes, narrow.attributes)));
}

class Implication {
 public:
  explicit Implication(const TestTable& tests) : tests_(tests) {}

  /// Whether the structure of `wide` matches wherever that of `narrow` does.
  [[nodiscard]] bool holds(const Variant& narrow, const Variant& wide) const {
    const auto is_implied = [&](const Check& wanted) {
      return std::ranges::any_of(narrow.checks, [&](const Check& given) { return holds(given, wanted); });
    };
    const auto is_as_free = [&](const Place& place) {
      return place.is_shared || std::ranges::count(narrow.nodes, place) > 0;
    };
    return std::ranges::all_of(wide.checks, is_implied) && std::ranges::all_of(wide.nodes, is_as_free);
  }

 private:
  [[nodiscard]] bool holds(const Check& given, const Check& wanted) const {
    if (given.test == wanted.test) return given.expected == wanted.expected;
    const Test& known = tests_[given.test];
    const Test& asked = tests_[wanted.test];
    if (known.path != asked.path) return false;
    switch (asked.form) {
      case Form::is_present:
        return known.form == Form::is_among || (known.form == Form::holds && !known.literal.is<None>());
      case Form::is_constant: return known.form == Form::holds;
      case Form::is_covered: return known.form == Form::is_covered && covers(asked.coverage, known.coverage);
      case Form::is_among:
        return known.form == Form::is_among && std::ranges::includes(asked.declarations, known.declarations);
      default: return false;
    }
  }

  const TestTable& tests_;
};

/// Whether it only puts together what was matched, with operators that every opset from `version` on has.
bool is_always_built(const Expression& expression, int version) {
  using enum Expression::Form;
  const auto* family = std::get_if<const OperatorFamily*>(&expression.callee);
  if (family != nullptr && *family != nullptr && (*family)->declarations.front().versions.since > version) return false;
  return std::ranges::count(std::array{literal, variable, list, spread, node}, expression.form) > 0 &&
         std::ranges::all_of(expression.operands,
                             [&](const Expression& part) { return is_always_built(part, version); });
}

}  // namespace

bool hides(const PatternBook& book, const Rule& earlier, const Rule& later) {
  const Variants& narrow = book[later];
  if (narrow.empty() || narrow.front().root->candidates.empty()) return false;
  const int version = std::max(narrow.front().root->candidates.front()->versions.since, 1);
  if (earlier.rounds && !later.rounds) return false;
  if (earlier.replaced || !is_always_built(earlier.replacement, version)) return false;

  // The same words mean the same after the same pattern and lines.
  const std::vector<Line>& lines = earlier.arm.lines;
  if (earlier.origin.source == later.origin.source && earlier.arm.pattern.span == later.arm.pattern.span) {
    return lines.size() <= later.arm.lines.size() &&
           std::ranges::equal(lines, std::span(later.arm.lines).first(lines.size()), {}, &Line::span, &Line::span);
  }
  const Implication implication(book.tests());
  return std::ranges::all_of(narrow, [&](const Variant& variant) {
    return std::ranges::any_of(
        book[earlier], [&](const Variant& wide) { return wide.actions.empty() && implication.holds(variant, wide); });
  });
}

}  // namespace regraft::engine
