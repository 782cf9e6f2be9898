#include "engine/author/verify/sketch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/author/test_runner.hpp"
#include "engine/graph/order.hpp"
#include "engine/language/conversion.hpp"
#include "engine/native/registry.hpp"
#include "engine/rewrite/drafts.hpp"

namespace regraft::engine::verify {
namespace {

constexpr int64_t kUsualExtent = 3;

Step input_step(const TensorType& type, size_t& unnamed_count) {
  Step input{.element = type.element, .hides_rank = !type.shape};
  for (const Dim& size : type.shape.value_or(Shape{2, kUsualExtent})) {
    if (size.is_static()) {
      input.axes.push_back({size.value()});
    } else {
      const std::string name(size.name());
      input.axes.push_back({kUsualExtent, name.empty() ? fmt::format("Size{}", ++unnamed_count) : name});
    }
  }
  return input;
}

TensorType stated_type(const Step& input) {
  if (input.hides_rank) return {input.element};
  Shape shape;
  for (const Axis& axis : input.axes) shape.push_back(axis.symbol.empty() ? axis.extent : Dim::named(axis.symbol));
  return {input.element, std::move(shape)};
}

Graph graph_with_inputs(const Program& program, const Sketch& sketch) {
  Graph graph(program.dialect);
  if (sketch.opset) graph[graph.main()].opsets.push_back({"", *sketch.opset});
  for (const Step& step : sketch.steps) {
    if (step.is_input()) graph[graph.add_input(graph.main())].stated = graph.store(stated_type(step));
  }
  return graph;
}

/// Kernels take indices of any type, and runtimes do not.
bool suits(ElementType given, ElementType declared) {
  return declared == ElementType::unknown || given == ElementType::unknown ||
         (is_float(given) == is_float(declared) && is_integer(given) == is_integer(declared));
}

}  // namespace

Extents Step::extents() const {
  Extents sizes(axes.size());
  std::ranges::transform(axes, sizes.begin(), &Axis::extent);
  return sizes;
}

void Step::set_extents(const Extents& sizes) {
  axes.clear();
  for (const int64_t size : sizes) axes.push_back({size});
}

Step constant_step(const Tensor& tensor) {
  require(tensor.count() <= kMostElements, "a constant is too large");
  Step constant{.element = tensor.type(), .numbers = elements_of(tensor).as<List>()};
  constant.set_extents(tensor.extents());
  return constant;
}

Port Sketch::add(Step step) {
  steps.push_back(std::move(step));
  return {steps.size() - 1};
}

void Sketch::for_each_port(const std::function<void(Port&)>& visit) {
  for (Step& step : steps) {
    for (std::optional<Port>& operand : step.operands) {
      if (operand) visit(*operand);
    }
  }
  std::ranges::for_each(outputs, visit);
}

const Declaration* Sketch::declaration(const OperatorFamily& family) const {
  return family.domain.empty() && opset ? family.at_version(*opset) : &family.declarations.back();
}

void Sketch::tidy() {
  std::vector<Step> ordered;
  ordered.reserve(steps.size());
  std::vector<std::optional<size_t>> places(steps.size());
  const auto is_waiting = [&](const std::optional<Port>& operand) { return operand && !places[operand->step]; };
  std::vector<Port> pending(outputs.rbegin(), outputs.rend());
  while (!pending.empty()) {
    const size_t next = pending.back().step;
    const auto& operands = steps[next].operands;
    if (const auto waiting = std::ranges::find_if(operands, is_waiting); waiting != operands.end()) {
      pending.push_back(**waiting);
      continue;
    }
    pending.pop_back();
    if (places[next]) continue;
    places[next] = ordered.size();
    ordered.emplace_back(std::exchange(steps[next], {})).has_fixed_type = false;
  }
  steps = std::move(ordered);
  for_each_port([&](Port& port) { port.step = *places[port.step]; });

  for (const Step& step : steps) {
    const Declaration* declared = step.family != nullptr ? declaration(*step.family) : nullptr;
    for (size_t position = 0; declared != nullptr && position < step.operands.size(); ++position) {
      const OperandDeclaration* operand = declared->operand(position);
      if (step.operands[position] && operand != nullptr && operand->literal_type != ElementType::unknown)
        steps[step.operands[position]->step].has_fixed_type = true;
    }
  }
}

Sketch sketch_of(const Program& program, const RuleTest& test) {
  Graph graph = build_graph(program, test, *test.given);
  Inference inference(graph, program);
  Sketch sketch{test.opset ? test.opset : program.newest_opset};
  std::map<ValueId, Port> ports;
  size_t unnamed_count = 0;
  for (const ValueId input : graph[graph.main()].inputs)
    ports[input] = sketch.add(input_step(graph.stated_type(input), unnamed_count));
  const auto port_of = [&](const Datum& operand) -> std::optional<Port> {
    if (operand.is<None>()) return std::nullopt;
    if (operand.is<ValueId>() && ports.contains(operand.as<ValueId>())) return ports[operand.as<ValueId>()];
    const Tensor contents = inference.known().constant(operand);
    require(static_cast<bool>(contents), "an attribute is no tensor of its operand's type");
    return sketch.add(constant_step(contents));
  };

  for (const NodeId node : schedule(graph, graph.main())) {
    require(graph.bodies(node).empty(), "nodes with bodies cannot be evaluated");
    require(inference.recognize(node), "a node does not fit its declaration");
    inference.infer(node);
    const DeclaredNode view = inference.view(node);
    Step step{.family = view.declaration().family, .result_count = graph[node].results.size()};
    for (const Datum& operand : view.operands_from(0)) step.operands.push_back(port_of(operand));
    for (const Attribute& attribute : graph.attributes_of(node)) {
      const AttributeDeclaration& declared = *view.declaration().attribute(attribute.name);
      if (!declared.twin) step.attributes[declared.name] = attribute.value;
    }
    for (Port port = sketch.add(std::move(step)); const ValueId result : graph[node].results) {
      ports[result] = port;
      ++port.result;
    }
  }
  for (const ValueId output : graph.outputs(graph.main())) sketch.outputs.push_back(*port_of(output));
  sketch.tidy();
  return sketch;
}

Specimen::Specimen(const Program& program, const Sketch& sketch)
    : graph(graph_with_inputs(program, sketch)), inference(graph, program) {
  Drafts drafts(graph, inference);
  drafts.start_over(graph.main());
  size_t input_count = 0;
  for (const Step& step : sketch.steps) {
    if (step.family == nullptr) {
      require(!step.numbers || step.element != ElementType::unknown, "the type of a constant is unknown");
      results.push_back({step.numbers ? Datum(make_tensor(step.element, step.extents(), *step.numbers))
                                      : Datum(graph[graph.main()].inputs[input_count++])});
      continue;
    }
    const Declaration* declaration = sketch.declaration(*step.family);
    require(declaration != nullptr, "the opset lacks an operator");
    NodeRequest request{.family = step.family, .result_count = step.result_count};
    for (const std::optional<Port>& port : step.operands) {
      const OperandDeclaration* declared = declaration->operand(request.operands.size());
      const Datum& operand = request.operands.emplace_back(port ? results[port->step][port->result] : Datum());
      require(!port || (declared != nullptr && suits(inference.known().element_type(operand), declared->literal_type)),
              "an operand does not fit its declaration");
    }
    for (const auto& [name, value] : step.attributes) request.attributes.emplace_back(List{std::string(name), value});
    results.push_back(drafts.build_node(request));
  }
  std::vector<ValueId> outputs;
  outputs.reserve(sketch.outputs.size());
  for (const Port& port : sketch.outputs) outputs.push_back(drafts.value_of(results[port.step][port.result]));
  drafts.attach(drafts.needs_of(outputs));
  graph.set_outputs(graph.main(), outputs);
}

void annotate(const Program& program, Sketch& sketch) try {
  Sketch concrete = sketch;
  for (Step& step : concrete.steps) {
    step.set_extents(step.extents());
    step.hides_rank = false;
  }
  const Specimen specimen(program, concrete);
  for (size_t position = 0; position < sketch.steps.size(); ++position) {
    Step& step = sketch.steps[position];
    if (step.family == nullptr) continue;
    const ValueId result = specimen.results[position].front().as<ValueId>();
    const TensorType& type = specimen.inference.known()[result].type;
    step.element = type.element;
    if (const auto extents = static_extents(type)) step.set_extents(*extents);
    const DeclaredNode view = specimen.inference.view(specimen.graph[result].producer);
    for (const AttributeDeclaration& attribute : view.declaration().attributes)
      step.defaults[attribute.name] = view.default_of(attribute);
  }
} catch (const Declined&) {  // NOLINT(bugprone-empty-catch): the notes are only hints.
}

}  // namespace regraft::engine::verify
