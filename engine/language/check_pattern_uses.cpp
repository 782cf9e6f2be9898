// The part of PatternChecker that copies a named pattern into its user.
#include <fmt/format.h>

#include "engine/language/pattern_checker.hpp"

namespace regraft::engine {
namespace {

using syntax::Tree;

// Named patterns that use each other several times could otherwise grow without bound.
constexpr size_t kLargestFrame = 4096;

}  // namespace

std::shared_ptr<PatternCall> PatternChecker::use(const Definition& definition, const Tree* call,
                                                 Afterwards& afterwards) {
  const Tree& tree = *definition.tree;
  const std::span<const Tree> parameters = tree[1].children;
  const std::span<const Tree> arguments = call != nullptr ? (*call)[1].children : std::span<const Tree>();
  const Tree& name = call != nullptr ? (*call)[0] : tree[0];
  if (call != nullptr && (arguments.size() != parameters.size() || call->size() > 2)) {
    expressions_.error(name, fmt::format("`{}` takes {} arguments and no attributes", name.text, parameters.size()));
  }

  if (parameters.empty()) scope_.temporary();  // So that each use counts against the frame.
  auto used = std::make_shared<PatternCall>();
  Scope inner = scope_.sibling();
  inner.on_missing = [&](std::string_view missing) {
    const auto parameter = std::ranges::find(parameters, missing, [](const Tree& each) { return each[0].text; });
    if (parameter == parameters.end()) return;
    const auto position = static_cast<size_t>(parameter - parameters.begin());
    Expression value = position < arguments.size() ? expressions_.check(arguments[position]) : literal(Unknown());
    const Slot slot = inner.add(missing, value.sort);
    inner.variables.back().is_input = true;
    used->inputs.push_back({Line::Form::let, std::move(value), variable(slot)});
  };
  const bool is_checked =
      scope_.frame_size() < kLargestFrame && checker_.within(
                                                 definition,
                                                 [&] {
                                                   PatternChecker patterns(checker_, *definition.file, inner);
                                                   used->arms = patterns.arms(tree[2]);
                                                   used->lines = patterns.lines(tree[3]);
                                                 });
  if (!is_checked) expressions_.error(name, fmt::format("`{}` uses itself, or too many other patterns", name.text));

  for (size_t position = 0; position < parameters.size(); ++position) {
    const Tree& parameter = parameters[position][0];
    Variable* found = inner.find(parameter.text);
    if (found != nullptr) found->is_used = true;
    if (found == nullptr && is_checked)
      checker_.error(*definition.file, parameter.text, fmt::format("nothing binds or reads `{}`", parameter.text));
    if (position >= arguments.size() || (found != nullptr && found->is_input)) continue;
    const Variable known = found != nullptr ? *found : Variable();
    used->arguments.emplace_back(known.slot, operand(arguments[position], known.sort, afterwards));
    if (used->arguments.back().second.is_variadic)
      expressions_.error(arguments[position], "this stands for several operands, so it belongs in an operator");
  }
  checker_.note_unused(*definition.file, inner);
  return used;
}

void PatternChecker::check_alone(const Definition& definition) {
  Afterwards afterwards;
  use(definition, nullptr, afterwards);
}

}  // namespace regraft::engine
