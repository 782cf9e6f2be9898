#include "engine/author/verify/sketch_text.hpp"

#include <fmt/format.h>

#include "engine/author/notation.hpp"
#include "engine/language/conversion.hpp"

namespace regraft::engine::verify {
namespace {

Notation in_full() { return {.most_items = kMostElements}; }

std::string type_text(const Step& leaf) {
  if (leaf.hides_rank) return std::string(traits(leaf.element).name);
  std::vector<std::string> sizes;
  sizes.reserve(leaf.axes.size());
  for (const Axis& axis : leaf.axes) sizes.push_back(axis.symbol.empty() ? std::to_string(axis.extent) : axis.symbol);
  return fmt::format("{}[{}]", traits(leaf.element).name, fmt::join(sizes, ", "));
}

Tensor contents_of(const Step& constant) {
  return make_tensor(constant.element, constant.extents(), *constant.numbers);
}

/// `names` says how each result of each earlier step is spelled.
std::string node_text(const Sketch& sketch, const Step& node, const std::vector<std::vector<std::string>>& names) {
  StepNode spelled{std::string(node.family->qualified_name)};
  std::vector<std::string>& operands = spelled.operands;
  for (const std::optional<Port>& port : node.operands) {
    const OperandDeclaration* declared = sketch.declaration(*node.family)->operand(operands.size());
    const Step* source = port ? &sketch.steps[port->step] : nullptr;
    if (source != nullptr && source->numbers && source->element == declared->literal_type) {
      operands.push_back(in_full().brief(contents_of(*source)));
    } else {
      operands.push_back(port ? names[port->step][port->result] : "none");
    }
  }
  while (!operands.empty() && operands.back() == "none") operands.pop_back();
  for (const auto& [name, value] : node.attributes)
    spelled.attributes.push_back(fmt::format("{}: {}", name, in_full().text(value)));
  return call_text(spelled);
}

}  // namespace

std::string test_text(const Sketch& sketch, std::string_view rule, std::span<const Tensor> feed) {
  std::vector<std::vector<std::string>> names;
  std::vector<std::string> inputs;
  std::string comments;
  std::string lines;
  size_t result_count = 0;
  for (const Step& step : sketch.steps) {
    std::vector<std::string> own;
    if (step.numbers) {
      own.push_back(in_full().text(contents_of(step)));
    } else if (step.is_input()) {
      own.push_back(fmt::format("x{}", inputs.size() + 1));
      comments += fmt::format("  # {} = {}\n", own[0], in_full().text(feed[inputs.size()]));
      inputs.push_back(fmt::format("{}: {}", own[0], type_text(step)));
    } else {
      while (own.size() < step.result_count) own.push_back(fmt::format("y{}", ++result_count));
      lines += fmt::format("    {} = {}\n", tuple_text(own), node_text(sketch, step, names));
    }
    names.push_back(std::move(own));
  }
  std::vector<std::string> outputs;
  outputs.reserve(sketch.outputs.size());
  for (const Port& port : sketch.outputs) outputs.push_back(names[port.step][port.result]);
  return fmt::format("test \"a counterexample\" keeps {}{} {{\n{}  given ({}) {{\n{}    {}\n  }}\n}}\n", rule,
                     sketch.opset ? fmt::format(" opset {}", *sketch.opset) : "", comments, fmt::join(inputs, ", "),
                     lines, tuple_text(outputs));
}

}  // namespace regraft::engine::verify
