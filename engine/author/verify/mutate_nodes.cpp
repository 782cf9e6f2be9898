// The part of Mutator that chooses the changes, and those that change nodes and edges.
#include <algorithm>
#include <array>

#include "engine/author/verify/mutator.hpp"
#include "engine/native/registry.hpp"

namespace regraft::engine::verify {

Sketch Mutator::varied(const Sketch& sketch) {
  static constexpr auto kChanges = std::to_array<Weighted>({
      {&Mutator::resize_axis, 6},         {&Mutator::resize_together, 5},
      {&Mutator::hide_size, 3},           {&Mutator::change_rank, 5},
      {&Mutator::add_axis_everywhere, 2}, {&Mutator::borrow_shape, 7},
      {&Mutator::change_type, 5},         {&Mutator::toggle_constant, 2},
      {&Mutator::change_constant, 22},    {&Mutator::change_number_everywhere, 3},
      {&Mutator::change_attribute, 16},   {&Mutator::lengthen_lists, 2},
      {&Mutator::change_operator, 8},     {&Mutator::change_operand, 7},
      {&Mutator::insert_node, 3},         {&Mutator::bypass_node, 1},
      {&Mutator::add_output, 1},          {&Mutator::drop_output, 1},
      {&Mutator::drop_attribute, 1},      {&Mutator::change_opset, 3},
  });
  return changed(sketch, kChanges, dice_.one_of<size_t>({1, 1, 1, 2, 2, 3}));
}

Sketch Mutator::simplified(const Sketch& sketch) {
  static constexpr auto kChanges = std::to_array<Weighted>({
      {&Mutator::simplify_leaf, 8},
      {&Mutator::resize_together, 3},
      {&Mutator::change_rank, 1},
      {&Mutator::change_constant, 3},
      {&Mutator::change_attribute, 2},
      {&Mutator::change_operand, 1},
      {&Mutator::bypass_node, 2},
      {&Mutator::drop_output, 1},
      {&Mutator::drop_attribute, 2},
      {&Mutator::change_opset, 1},
      {&Mutator::toggle_constant, 1},
      {&Mutator::change_type, 1},
  });
  return changed(sketch, kChanges, dice_.one_of<size_t>({1, 1, 1, 2}));
}

Sketch Mutator::changed(const Sketch& sketch, std::span<const Weighted> changes, size_t count) {
  size_t total = 0;
  for (const Weighted& each : changes) total += each.weight;
  sketch_ = sketch;
  for (size_t attempts = 0; count > 0 && attempts < total; ++attempts) {
    const Weighted* chosen = changes.data();
    for (size_t lot = dice_.below(total); lot >= chosen->weight; ++chosen) lot -= chosen->weight;
    if (!(this->*chosen->change)()) continue;
    sketch_.tidy();
    --count;
  }
  return std::move(sketch_);
}

Step* Mutator::pick(const std::function<bool(const Step&)>& is_wanted) {
  Step* chosen = nullptr;
  for (size_t seen = 0; Step & step : sketch_.steps) {
    if (is_wanted(step) && dice_.one_in(++seen)) chosen = &step;
  }
  return chosen;
}

Step* Mutator::pick_node() {
  return pick([&](const Step& step) { return step.family != nullptr && sketch_.declaration(*step.family) != nullptr; });
}

Step* Mutator::pick_leaf() {
  const bool takes_any = dice_.one_in(8);
  return pick([&](const Step& step) { return step.family == nullptr && (takes_any || !step.has_fixed_type); });
}

Port Mutator::pick_port(size_t before) {
  const size_t step = dice_.below(before);
  return {step, dice_.below(sketch_.steps[step].result_count)};
}

const OperatorFamily* Mutator::mentioned_operator() {
  return vocabulary_.alternatives().empty() ? nullptr : dice_.among(dice_.among(vocabulary_.alternatives()));
}

Port Mutator::fresh_operand(const Step& node, const OperandDeclaration& declared) {
  const bool has_first = !node.operands.empty() && node.operands[0];
  const Step first = has_first ? sketch_.steps[node.operands[0]->step] : Step{.element = ElementType::f32};
  Step leaf{.element = declared.literal_type, .numbers = List()};
  if (is_integer(leaf.element)) {
    // A few axes, or else sizes.
    Extents items = first.extents();
    if (!dice_.one_in(3)) items = {dice_.between(-1, 2)};
    leaf.numbers = List(items.begin(), items.end());
    leaf.set_extents({std::ssize(items)});
    return sketch_.add(std::move(leaf));
  }
  if (leaf.element == ElementType::unknown) leaf.element = first.element;
  if (dice_.one_in(2)) leaf.set_extents(dice_.one_in(2) ? first.extents() : broadcastable_extents());
  if (!leaf.axes.empty() && dice_.one_in(2)) leaf.numbers.reset();
  refill(leaf);
  return sketch_.add(std::move(leaf));
}

Step Mutator::completed(Step node, const Declaration& declaration) {
  while (!node.operands.empty() && declaration.operand(node.operands.size() - 1) == nullptr) node.operands.pop_back();
  for (size_t position = 0; position < declaration.operands.size(); ++position) {
    const OperandDeclaration& declared = declaration.operands[position];
    if (position == node.operands.size()) {
      if (declared.arity != Arity::required && dice_.one_in(2)) break;
      node.operands.emplace_back();
    }
    std::optional<Port>& operand = node.operands[position];
    const bool is_misplaced =
        operand && position > 0 &&
        sketch_.steps[operand->step].has_fixed_type != (declared.literal_type != ElementType::unknown);
    if (!operand || is_misplaced) operand = fresh_operand(node, declared);
  }
  std::erase_if(node.attributes, [&](const auto& entry) { return declaration.attribute(entry.first) == nullptr; });
  node.defaults.clear();
  for (const AttributeDeclaration& attribute : declaration.attributes) {
    const bool is_needed = (attribute.is_required || attribute.is_fixed) && !attribute.twin;
    if (is_needed && !node.attributes.contains(attribute.name)) set_attribute(node, declaration, attribute);
  }
  return node;
}

bool Mutator::change_operator() {
  const Step* old = pick_node();
  if (old == nullptr) return false;
  const size_t place = old - sketch_.steps.data();
  const std::vector<const OperatorFamily*> relatives = vocabulary_.relatives(*sketch_.declaration(*old->family));
  // Best of all is one that the rule speaks of, and that can stand in the same place.
  const OperatorFamily* family = mentioned_operator();
  for (int tries = dice_.one_of({0, 8}); tries > 0 && std::ranges::count(relatives, family) == 0; --tries)
    family = mentioned_operator();
  if (!relatives.empty() && dice_.one_in(3)) family = dice_.among(relatives);
  const Declaration* declaration = family != nullptr ? sketch_.declaration(*family) : nullptr;
  if (declaration == nullptr || family == old->family) return false;
  Step node = *old;
  node.family = family;
  node = completed(std::move(node), *declaration);
  sketch_.steps[place] = std::move(node);
  return true;
}

bool Mutator::change_operand() {
  const Step* old = pick_node();
  if (old == nullptr || old->operands.empty()) return false;
  const size_t place = old - sketch_.steps.data();
  Step node = *old;
  auto& operands = node.operands;
  const Declaration& declaration = *sketch_.declaration(*node.family);
  const size_t position = dice_.below(std::max(operands.size() + 1, declaration.operands.size()));
  const OperandDeclaration* declared = declaration.operand(position);
  if (declared == nullptr) return false;
  if (position >= operands.size()) operands.resize(position + 1);
  switch (operands[position] ? dice_.below(4) : dice_.one_of({0, 0, 1})) {
    case 0: operands[position] = fresh_operand(node, *declared); break;
    case 1:
      if (place == 0) return false;
      operands[position] = pick_port(place);
      break;
    case 2:
      if (position == 0 || declared->literal_type != declaration.operand(position - 1)->literal_type) return false;
      std::swap(operands[position], operands[position - 1]);
      break;
    default:
      if (declared->arity == Arity::required || operands.size() == 1) return false;
      operands[position].reset();
      if (declared->arity == Arity::variadic) std::erase(operands, std::nullopt);
  }
  sketch_.steps[place] = std::move(node);
  return true;
}

bool Mutator::insert_node() {
  const OperatorFamily* family = mentioned_operator();
  const Declaration* declaration = family != nullptr ? sketch_.declaration(*family) : nullptr;
  const Step* reader = pick_node();
  if (declaration == nullptr || reader == nullptr || reader->operands.empty()) return false;
  const size_t place = reader - sketch_.steps.data();
  const size_t position = dice_.below(reader->operands.size());
  const std::optional<Port> source = reader->operands[position];
  if (!source || sketch_.steps[source->step].has_fixed_type) return false;
  Step node{.family = family, .operands = {source}, .element = sketch_.steps[source->step].element};
  node.set_extents(sketch_.steps[source->step].extents());
  const Port inserted = sketch_.add(completed(std::move(node), *declaration));
  sketch_.steps[place].operands[position] = inserted;
  return true;
}

bool Mutator::bypass_node() {
  const Step* node = pick_node();
  if (node == nullptr || node->operands.empty()) return false;
  const size_t place = node - sketch_.steps.data();
  std::optional<Port> source = dice_.among(node->operands);
  if (!source || sketch_.steps[source->step].has_fixed_type || dice_.one_in(3))
    source = sketch_.add({.element = node->element, .axes = node->axes});
  sketch_.for_each_port([&](Port& port) { port = port.step == place ? *source : port; });
  return true;
}

bool Mutator::add_output() {
  const Step* node = pick_node();
  if (node == nullptr) return false;
  sketch_.outputs.push_back({static_cast<size_t>(node - sketch_.steps.data()), dice_.below(node->result_count)});
  return true;
}

bool Mutator::drop_output() {
  if (sketch_.outputs.size() < 2) return false;
  if (dice_.one_in(2)) {
    sketch_.outputs = {dice_.among(sketch_.outputs)};
  } else {
    sketch_.outputs.erase(sketch_.outputs.begin() + dice_.below(sketch_.outputs.size()));
  }
  return true;
}

bool Mutator::drop_attribute() {
  Step* node = pick([](const Step& step) { return !step.attributes.empty(); });
  if (node == nullptr) return false;
  node->attributes.erase(std::next(node->attributes.begin(), dice_.below(node->attributes.size())));
  return true;
}

bool Mutator::change_opset() {
  if (!program_.newest_opset) return false;
  // An operator changes its meaning between the oldest opset that has all of the graph, and the newest.
  int oldest = 1;
  for (const Step& step : sketch_.steps) {
    if (step.family != nullptr && step.family->domain.empty())
      oldest = std::max(oldest, step.family->declarations.front().versions.since);
  }
  const int newest = std::max(oldest, *program_.newest_opset);
  sketch_.opset = dice_.one_in(6) ? newest : dice_.between(oldest, dice_.one_of({(oldest + newest) / 2, newest}));
  return true;
}

}  // namespace regraft::engine::verify
