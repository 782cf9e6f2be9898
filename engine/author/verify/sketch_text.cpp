#include "engine/author/verify/sketch_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/formats/document/spelling.hpp"
#include "engine/language/conversion.hpp"

namespace regraft::engine::verify {
namespace {

std::string type_text(const Step& leaf) {
  if (leaf.hides_rank && leaf.is_input()) return std::string(traits(leaf.element).name);
  std::vector<std::string> sizes;
  sizes.reserve(leaf.axes.size());
  for (const Axis& axis : leaf.axes) sizes.push_back(axis.symbol.empty() ? std::to_string(axis.extent) : axis.symbol);
  return fmt::format("{}[{}]", traits(leaf.element).name, fmt::join(sizes, ", "));
}

std::string constant_text(const Step& constant) {
  const List& numbers = *constant.numbers;
  const bool is_uniform = !numbers.empty() && std::ranges::count(numbers, numbers[0]) == std::ssize(numbers);
  return fmt::format("tensor({}, {})", type_text(constant),
                     literal_text(is_uniform ? numbers[0] : numbers, constant.element));
}

std::string listed(const std::vector<std::string>& names) {
  return names.size() == 1 ? names[0] : fmt::format("({})", fmt::join(names, ", "));
}

/// `names` says how each result of each earlier step is spelled.
std::string node_text(const Sketch& sketch, const Step& node, const std::vector<std::vector<std::string>>& names) {
  std::vector<std::string> operands;
  for (const std::optional<Port>& port : node.operands) {
    const OperandDeclaration* declared = sketch.declaration(*node.family)->operand(operands.size());
    const Step* source = port ? &sketch.steps[port->step] : nullptr;
    if (source != nullptr && source->numbers && source->axes.size() == 1 && source->element == declared->literal_type) {
      operands.push_back(literal_text(*source->numbers, source->element));
    } else {
      operands.push_back(port ? names[port->step][port->result] : "none");
    }
  }
  while (!operands.empty() && operands.back() == "none") operands.pop_back();
  std::vector<std::string> attributes;
  attributes.reserve(node.attributes.size());
  for (const auto& [name, value] : node.attributes)
    attributes.push_back(fmt::format("{}: {}", name, literal_text(value)));
  return fmt::format("{}({}){}", node.family->qualified_name, fmt::join(operands, ", "),
                     attributes.empty() ? "" : fmt::format(" {{{}}}", fmt::join(attributes, ", ")));
}

}  // namespace

std::string literal_text(const Datum& value, ElementType element) {
  if (const auto* real = value.get_if<double>()) {
    if (std::isnan(*real)) return "nan";
    return element == ElementType::f64 ? document::spell_float(*real) : document::spell_short_float(*real);
  }
  if (const auto* items = value.get_if<List>()) {
    std::vector<std::string> texts;
    for (const Datum& item : *items) texts.push_back(literal_text(item, element));
    return fmt::format("[{}]", fmt::join(texts, ", "));
  }
  if (const auto* integer = value.get_if<int64_t>()) return std::to_string(*integer);
  if (const auto* flag = value.get_if<bool>()) return *flag ? "true" : "false";
  if (const auto* text = value.get_if<std::string>()) return document::quote(*text);
  if (const auto* type = value.get_if<ElementType>()) return std::string(traits(*type).name);
  if (const auto* type = value.get_if<TensorType>()) return to_text(*type);
  return value.is<Tensor>() ? constant_text(constant_step(value.as<Tensor>())) : "?";
}

std::string test_text(const Sketch& sketch, std::string_view rule, std::span<const Tensor> feed) {
  std::vector<std::vector<std::string>> names;
  std::vector<std::string> inputs;
  std::string comments;
  std::string lines;
  size_t result_count = 0;
  for (const Step& step : sketch.steps) {
    std::vector<std::string> own;
    if (step.numbers) {
      own.push_back(constant_text(step));
    } else if (step.is_input()) {
      own.push_back(fmt::format("x{}", inputs.size() + 1));
      comments += fmt::format("  # {} = {}\n", own[0], literal_text(feed[inputs.size()]));
      inputs.push_back(fmt::format("{}: {}", own[0], type_text(step)));
    } else {
      while (own.size() < step.result_count) own.push_back(fmt::format("y{}", ++result_count));
      lines += fmt::format("    {} = {}\n", listed(own), node_text(sketch, step, names));
    }
    names.push_back(std::move(own));
  }
  std::vector<std::string> outputs;
  outputs.reserve(sketch.outputs.size());
  for (const Port& port : sketch.outputs) outputs.push_back(names[port.step][port.result]);
  return fmt::format("test \"a counterexample\" keeps {}{} {{\n{}  given ({}) {{\n{}    {}\n  }}\n}}\n", rule,
                     sketch.opset ? fmt::format(" opset {}", *sketch.opset) : "", comments, fmt::join(inputs, ", "),
                     lines, listed(outputs));
}

}  // namespace regraft::engine::verify
