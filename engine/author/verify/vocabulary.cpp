#include "engine/author/verify/vocabulary.hpp"

#include <algorithm>

#include "engine/language/builtins.hpp"

namespace regraft::engine::verify {
namespace {

using Form = Expression::Form;

/// How formulas use one variable, through all the functions that they hand it to.
struct Usage {
  List compared_with;
  bool is_only_compared = true;

  void note(std::span<const Line> lines, Slot slot) {
    for (const Line& line : lines) note(line.value, slot);
  }

  void note(const Expression& expression, Slot slot) {
    for (size_t position = 0; position < expression.operands.size(); ++position) {
      const Expression& operand = expression.operands[position];
      if (operand.form != Form::variable || operand.slot != slot) {
        note(operand, slot);
      } else if (const auto* function = std::get_if<const Function*>(&expression.callee)) {
        note((*function)->lines, position);
        note((*function)->result, position);
      } else if (is_comparison(expression)) {
        add_literals(expression.operands[1 - position]);
      } else {
        is_only_compared = false;
      }
    }
  }

  static bool is_comparison(const Expression& expression) {
    const auto* builtin = std::get_if<const Builtin*>(&expression.callee);
    const std::string_view name = builtin != nullptr ? (*builtin)->name : "";
    return name == "==" || name == "!=" || name == "in" || name == "not in" || name == "index_of";
  }

  void add_literals(const Expression& expression) {
    if (expression.form == Form::list) {
      for (const Expression& item : expression.operands) add_literals(item);
    } else if (expression.form != Form::literal) {
      is_only_compared = false;
    } else if (const auto* items = expression.literal.get_if<List>()) {
      compared_with.insert(compared_with.end(), items->begin(), items->end());
    } else {
      compared_with.push_back(expression.literal);
    }
  }
};

}  // namespace

Vocabulary::Vocabulary(const Program& program, const Rule& rule) : program_(program) {
  collect(std::span(&rule.arm, 1));
}

void Vocabulary::collect(const Pattern& pattern) {
  if (const auto* node = std::get_if<std::shared_ptr<NodePattern>>(&pattern.content)) {
    std::vector<const OperatorFamily*> families;
    for (const Declaration* candidate : (*node)->candidates) families.push_back(candidate->family);
    if (!families.empty()) alternatives_.push_back(std::move(families));
    for (const Pattern& operand : (*node)->operands) collect(operand);
  } else if (const auto* call = std::get_if<std::shared_ptr<PatternCall>>(&pattern.content)) {
    collect((*call)->arms);
    collect((*call)->lines);
    for (const auto& [slot, argument] : (*call)->arguments) collect(argument);
  }
}

void Vocabulary::collect(std::span<const Arm> arms) {
  for (const Arm& arm : arms) {
    collect(arm.pattern);
    collect(arm.lines);
  }
}

void Vocabulary::collect(std::span<const Line> lines) {
  for (const Line& line : lines) {
    collect(line.value);
    if (line.gathering) collect(std::span(&line.gathering->arm, 1));
  }
}

void Vocabulary::collect(const Expression& expression) {
  for (const Expression& operand : expression.operands) collect(operand);
  const auto is_new = [&](const void* definition) {
    return std::ranges::count(visited_, definition) == 0 && visited_.emplace_back(definition) != nullptr;
  };
  if (const auto* function = std::get_if<const Function*>(&expression.callee); function && is_new(*function)) {
    collect((*function)->lines);
    collect((*function)->result);
  } else if (const auto* fact = std::get_if<const Fact*>(&expression.callee); fact && is_new(*fact)) {
    collect((*fact)->arms);
    collect((*fact)->lines);
  }
}

std::vector<const OperatorFamily*> Vocabulary::relatives(const Declaration& declaration) const {
  const auto is_alike = [](const OperandDeclaration& a, const OperandDeclaration& b) {
    return a.arity == b.arity && a.literal_type == b.literal_type;
  };
  std::vector<const OperatorFamily*> found;
  for (const auto& [name, family] : program_.operators) {
    if (family.declarations.empty()) continue;
    const Declaration& other = family.declarations.back();
    const bool is_related =
        declaration.traits.empty()
            ? std::ranges::equal(declaration.operands, other.operands, is_alike)
            : std::ranges::find_first_of(declaration.traits, other.traits) != declaration.traits.end();
    if (is_related && !other.formulas->values.empty()) found.push_back(&family);
  }
  return found;
}

const List& Vocabulary::choices(const Declaration& declaration, const AttributeDeclaration& attribute) {
  const auto [entry, is_new] = choices_.try_emplace(&attribute);
  List& values = entry->second;
  if (!is_new) return values;
  const Formulas& formulas = *declaration.formulas;
  const auto slot = static_cast<Slot>(declaration.operands.size() + (&attribute - declaration.attributes.data()));
  Usage usage;
  usage.note(formulas.lines, slot);
  if (formulas.type) usage.note(*formulas.type, slot);
  for (const Expression& formula : formulas.values) usage.note(formula, slot);

  List candidates = std::move(usage.compared_with);
  candidates.push_back(attribute.fallback.literal);
  const bool is_flag = attribute.sort == kInteger && usage.is_only_compared;
  if (is_flag) candidates.insert(candidates.end(), {int64_t{0}, int64_t{1}});
  for (const Datum& candidate : candidates) {
    const bool fits = is_flag ? candidate.is<int64_t>() : attribute.sort == kString && candidate.is<std::string>();
    if (fits && std::ranges::count(values, candidate) == 0) values.push_back(candidate);
  }
  return values;
}

}  // namespace regraft::engine::verify
