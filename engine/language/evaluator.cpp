#include "engine/language/evaluator.hpp"

#include <fmt/format.h>

#include "engine/language/arithmetic.hpp"
#include "engine/language/builtins.hpp"
#include "engine/language/conversion.hpp"
#include "engine/language/effort.hpp"

namespace regraft::engine {
namespace {

using Form = Expression::Form;

constexpr size_t kStepsPerNode = 128;
constexpr size_t kStepsPerResult = 8;

Datum paid_for(Datum result) {
  effort().spend(1);
  effort().spend_on_items(result);
  return result;
}

bool is_single(const Expression& item) { return item.form != Form::spread && item.form != Form::comprehension; }

}  // namespace

template <class Work>
auto Evaluator::attempt(const Work& work) -> std::optional<decltype(work())> {
  refusal_ = nullptr;
  try {
    const Effort::Try one_try;
    auto result = work();
    if (!is_refused()) return result;
  } catch (const Declined& declined) {
    refusal_ = nullptr;
    failure_ = declined.what();
  } catch (const std::length_error& too_large) {
    refusal_ = nullptr;
    failure_ = too_large.what();
  }
  return std::nullopt;
}

std::optional<Datum> Evaluator::evaluate(const Expression& expression, Frame& frame,
                                         std::optional<size_t> result_count) {
  return attempt([&] {
    const bool gives_results = result_count && expression.form == Form::node;
    return gives_results ? Datum(build_node(expression, frame, result_count)) : value_of(expression, frame);
  });
}

Truth Evaluator::run(const Line& line, Frame& frame) {
  return attempt([&] { return execute(line, frame); }).value_or(false);
}

std::optional<Datum> Evaluator::run(const GraphLiteral& graph, const List& inputs, Frame& frame) {
  return attempt([&] { return outputs_of(graph, inputs, frame); });
}

Truth Evaluator::execute(const Line& line, Frame& frame) {
  if (line.form == Line::Form::guard) return truth_of(line.value, frame);
  const Expression& target = line.target;
  if (line.value.form == Form::node && target.form != Form::variable) {
    const auto count = target.form == Form::list ? std::optional(target.operands.size()) : std::nullopt;
    assign(target, build_node(line.value, frame, count), frame);
  } else {
    assign(target, value_of(line.value, frame), frame);
  }
  return true;
}

void Evaluator::assign(const Expression& target, const Datum& value, Frame& frame) {
  if (target.form != Form::list) {
    frame[target.slot] = value;
    return;
  }
  const Datum items = known_.items(value);
  const size_t count = target.operands.size();
  require(items.is<Unknown>() || items.as<List>().size() == count, "a list has not as many items as there are names");
  for (size_t position = 0; position < count; ++position) {
    assign(target.operands[position], items.is<List>() ? items.as<List>()[position] : items, frame);
  }
}

template <class Items>
bool Evaluator::append_items(std::span<const Expression> expressions, Frame& frame, Items& items) {
  for (const Expression& expression : expressions) {
    const auto& parts = expression.operands;
    if (is_single(expression)) {
      items.push_back(value_of(expression, frame));
      continue;
    }
    const Datum source = known_.items(value_of(expression.form == Form::spread ? parts[0] : parts[2], frame));
    if (source.is<Unknown>()) return false;
    effort().spend(source.as<List>().size());
    for (const Datum& item : source.as<List>()) {
      if (expression.form == Form::spread) {
        items.push_back(item);
        continue;
      }
      assign(parts[1], item, frame);
      const Truth is_kept = parts.size() > 3 ? truth_of(parts[3], frame) : true;
      if (!is_kept || (*is_kept && !append_items({parts.data(), 1}, frame, items))) return false;
    }
  }
  return true;
}

Datum Evaluator::compute(const Expression& expression, Frame& frame) {
  const auto& parts = expression.operands;
  switch (expression.form) {
    case Form::literal:
    case Form::variable: return value_of(expression, frame);
    case Form::opset: return int64_t{opset_};
    case Form::conjunction: {
      const Truth left = truth_of(parts[0], frame);
      return left == false ? left : both(left, truth_of(parts[1], frame));
    }
    case Form::disjunction: {
      const Truth left = truth_of(parts[0], frame);
      return left == true ? left : one_of(left, truth_of(parts[1], frame));
    }
    case Form::fallback: {
      Datum left = value_of(parts[0], frame);
      return left.is<None>() ? value_of(parts[1], frame) : left;
    }
    case Form::conditional: {
      const Truth condition = truth_of(parts[0], frame);
      return condition ? value_of(parts[*condition ? 1 : 2], frame) : Unknown();
    }
    case Form::list: {
      List items;
      items.reserve(std::max<size_t>(parts.size(), 4));
      return append_items(parts, frame, items) ? paid_for(std::move(items)) : Datum(Unknown());
    }
    case Form::builtin: return call_builtin(expression, frame);
    case Form::function: return call_function(expression, frame);
    case Form::native: return call_native(expression, frame);
    case Form::fact: {
      const Datum subject = value_of(parts[0], frame);
      const Fact& fact = *std::get<const Fact*>(expression.callee);
      const bool holds = facts_ != nullptr && subject.is<ValueId>() && facts_->proves(fact, subject.as<ValueId>());
      return holds ? Datum(true) : Datum(Unknown());
    }
    case Form::node: return build_node(expression, frame, 1).front();
    case Form::inlined: {
      const Datum body = value_of(parts[0], frame);
      return body.is<RegionId>() ? Datum(builder().inline_body(body.as<RegionId>())) : Datum(Unknown());
    }
    case Form::graph: return build_body(*std::get<std::shared_ptr<const GraphLiteral>>(expression.callee), frame);
    case Form::spread:
    case Form::comprehension: break;
  }
  throw Declined("several items stand where one must");
}

Datum Evaluator::call_builtin(const Expression& call, Frame& frame) {
  const Builtin& builtin = *std::get<const Builtin*>(call.callee);
  const auto& parts = call.operands;
  const auto apply = [&](Arguments arguments) {
    if (is_refused()) return Datum(Unknown());
    require(arguments.size() >= builtin.fewest && arguments.size() <= builtin.most, "a wrong number of arguments");
    for (const Datum& argument : builtin.scans ? arguments : Arguments()) effort().spend_on_items(argument);
    return paid_for(builtin.function(known_, arguments));
  };
  if (parts.size() == 1 && is_single(parts[0])) return apply(std::array{value_of(parts[0], frame)});
  if (parts.size() == 2 && is_single(parts[0]) && is_single(parts[1]))
    return apply(std::array{value_of(parts[0], frame), value_of(parts[1], frame)});
  Few<Datum> arguments;
  return append_items(parts, frame, arguments) ? apply(arguments) : Unknown();
}

Datum Evaluator::call_function(const Expression& call, Frame& frame) {
  const Function& function = *std::get<const Function*>(call.callee);
  Frame own;
  if (!append_items(call.operands, frame, own) || is_refused()) return Unknown();
  require(own.size() == function.parameters.size(), "a wrong number of arguments");
  own.resize(function.frame_size);
  effort().spend(1 + function.frame_size);
  for (const Line& line : function.lines) {
    const Truth passes = execute(line, own);
    if (passes == false && !is_refused()) refusal_ = "an `if` is false";
    if (!passes || is_refused()) return Unknown();
  }
  return value_of(function.result, own);
}

Datum Evaluator::call_native(const Expression& call, Frame& frame) {
  const Native& native = *std::get<const Native*>(call.callee);
  Few<Datum> arguments;
  if (!append_items(call.operands, frame, arguments) || is_refused()) return Unknown();
  require(arguments.size() == native.parameters.size(), "a wrong number of arguments");
  for (size_t position = 0; position < arguments.size(); ++position) {
    const NativeParameter& parameter = native.parameters[position];
    Datum& argument = arguments[position];
    if (argument.is<None>() && parameter.optional) continue;
    effort().spend_on_items(argument);
    argument = convert(known_, argument, parameter.sort);
    if (argument.is<Unknown>()) return Unknown();
  }
  effort().compute_recipes(arguments);
  Datum result = native.call(arguments);
  effort().compute_growth(arguments, result);
  return result;
}

List Evaluator::build_node(const Expression& node, Frame& frame, std::optional<size_t> result_count) {
  NodeRequest request{.result_count = result_count};
  const bool is_known = append_items(node.operands[0].operands, frame, request.operands) &&
                        append_items(node.operands[1].operands, frame, request.attributes);
  const auto is_unknown = [](const Datum& operand) { return std::ranges::any_of(operand.items(), is_open); };
  if (!is_refused() && std::ranges::any_of(request.operands, is_unknown)) refusal_ = "a constant is unknown";
  if (is_refused()) return List(std::max<size_t>(result_count.value_or(1), 1), Unknown());
  require(is_known, "a node's operands are unknown");
  if (node.operands.size() > 2) {
    const Datum model = value_of(node.operands[2], frame);
    require(model.is<ValueId>(), "this is no value of the graph");
    request.model = model.as<ValueId>();
  } else {
    request.family = std::get<const OperatorFamily*>(node.callee);
  }
  List results = builder().build_node(request);
  effort().spend(kStepsPerNode + (kStepsPerResult * results.size()));
  return results;
}

Datum Evaluator::build_body(const GraphLiteral& graph, Frame& frame) {
  std::vector<TensorType> types;
  types.reserve(graph.inputs.size());
  for (const GraphLiteral::Input& input : graph.inputs) types.push_back(known_.type(value_of(input.type, frame)));
  return builder().build_body(graph, types, [&](const List& inputs) { return outputs_of(graph, inputs, frame); });
}

Datum Evaluator::outputs_of(const GraphLiteral& graph, const List& inputs, Frame& frame) {
  for (size_t position = 0; position < inputs.size(); ++position) frame[graph.inputs[position].slot] = inputs[position];
  for (const Line& line : graph.lines) execute(line, frame);
  return value_of(graph.outputs, frame);
}

NodeBuilder& Evaluator::builder() {
  require(builder_ != nullptr, "nodes cannot be built here");
  return *builder_;
}

}  // namespace regraft::engine
