// The part of Mutator that changes the contents of constants and attributes.
#include <algorithm>
#include <cmath>

#include "engine/author/verify/mutator.hpp"
#include "engine/language/conversion.hpp"

namespace regraft::engine::verify {
namespace {

constexpr int64_t kLargestInteger = std::numeric_limits<int64_t>::max();
constexpr int64_t kLargestCode = 16;
constexpr size_t kLongestChangedList = 12;

bool is_small(const Datum& number) {
  return number.is<int64_t>() && -1000 < number.as<int64_t>() && number.as<int64_t>() < 1000;
}

}  // namespace

Datum Mutator::fresh_number(ElementType element) {
  if (element == ElementType::boolean) return dice_.one_in(2);
  return is_float(element) ? static_cast<double>(dice_.between(-6, 6)) / 2 : number_as(dice_.between(-2, 4), element);
}

Datum Mutator::other_number(const Datum& old) {
  if (const auto* flag = old.get_if<bool>()) return !*flag;
  if (const auto* real = old.get_if<double>()) {
    if (dice_.one_in(4))
      return dice_.one_of({HUGE_VAL, HUGE_VAL, -HUGE_VAL, std::nan(""), 1e3, 3e4, 1e-3, 1e-4, 1e30, 1e-30});
    if (dice_.one_in(3)) return fresh_number(ElementType::f32);
    return dice_.one_of({0.0, 0.0, 1.0, -1.0, -*real, -*real, *real * 2, *real / 2, *real + 1, *real * 1.01});
  }
  if (!old.is<int64_t>()) return old;
  if (dice_.one_in(40)) return dice_.one_of({kLargestInteger, -kLargestInteger});
  if (!is_small(old) || dice_.one_in(3))
    return dice_.one_of<int64_t>({-3, -2, -1, -1, 0, 0, 0, 1, 1, 1, 2, 2, 3, 4, 6});
  return old.as<int64_t>() + dice_.one_of({-1, -1, -1, 1, 1, 1, 2, -2});
}

/// Keeps the sum or the product of a list of integers.
void Mutator::regroup(List& sizes) {
  const size_t first = dice_.below(sizes.size());
  const size_t second = dice_.below(sizes.size());
  const int64_t a = sizes[first].as<int64_t>();
  const int64_t b = sizes[second].as<int64_t>();
  const auto factor = dice_.one_of<int64_t>({2, 3, a});
  const bool divides = a > 0 && a % factor == 0;
  if (first == second) {
    if (divides) sizes[first] = a / factor;
    sizes.insert(sizes.begin() + first, divides ? factor : 1);
  } else if (dice_.one_in(3)) {
    sizes[first] = a * b;
    sizes.erase(sizes.begin() + second);
  } else if (divides && !dice_.one_in(3)) {
    sizes[first] = a / factor;
    sizes[second] = b * factor;
  } else {
    sizes[first] = a - 1;
    sizes[second] = b + 1;
  }
}

void Mutator::change_numbers(List& numbers, ElementType element, bool may_change_length) {
  may_change_length = may_change_length && numbers.size() < kLongestChangedList;
  if (numbers.empty()) {
    if (may_change_length) numbers.push_back(fresh_number(element));
    return;
  }
  const size_t place = dice_.below(numbers.size());
  const Datum other = other_number(numbers[place]);
  const size_t lot = dice_.below(16);
  if (lot < 3 && numbers.size() > 1) {
    std::swap(numbers[place], numbers[(place + 1) % numbers.size()]);
    if (lot == 0) dice_.shuffle(numbers);
  } else if (lot == 3) {
    std::ranges::fill(numbers, other);
  } else if (lot == 4 && may_change_length) {
    numbers.insert(numbers.begin() + dice_.below(numbers.size() + 1), other);
  } else if (lot == 5 && may_change_length) {
    numbers.erase(numbers.begin() + place);
  } else if (lot >= 6 && lot < 9 && numbers.size() > 1 && may_change_length && std::ranges::all_of(numbers, is_small)) {
    regroup(numbers);
  } else {
    numbers[place] = other;
  }
}

bool Mutator::change_constant() {
  Step* constant = pick([](const Step& step) { return step.numbers.has_value(); });
  if (constant == nullptr) return false;
  const bool is_list = constant->has_fixed_type && constant->axes.size() == 1;
  change_numbers(*constant->numbers, constant->element, is_list);
  if (is_list) constant->set_extents({std::ssize(*constant->numbers)});
  return true;
}

bool Mutator::change_number_everywhere() {
  const Step* model = pick([](const Step& step) { return step.numbers && !step.numbers->empty(); });
  if (model == nullptr) return false;
  const Datum old = dice_.among(*model->numbers);
  const Datum now = other_number(old);
  for (Step& step : sketch_.steps) {
    if (step.numbers) std::ranges::replace(*step.numbers, old, now);
    for (auto& [name, value] : step.attributes) value = value == old && old.is<double>() ? now : value;
  }
  return true;
}

Datum Mutator::other_value(const Datum& old, Sort sort) {
  const ElementType element = sort.kind == Kind::real ? ElementType::f32 : ElementType::i64;
  if (sort.depth > 0) {
    List items = old.is<List>() ? old.as<List>() : List();
    if (sort.depth > 1 && !items.empty()) {
      Datum& row = dice_.among(items);
      row = other_value(row, sort.item());
    } else if (sort.depth == 1 && (sort.kind == Kind::integer || sort.kind == Kind::real)) {
      change_numbers(items, element, items.empty() || dice_.one_in(4));
    }
    return items;
  }
  switch (sort.kind) {
    case Kind::boolean: return old.is<bool>() ? !old.as<bool>() : dice_.one_in(2);
    case Kind::element_type: return any_element_type(dice_);
    case Kind::real: return other_number(old.is<double>() ? old : fresh_number(element));
    case Kind::integer:
      // It may be the code of something, such as a type.
      if (dice_.one_in(4)) return dice_.between(1, kLargestCode);
      return other_number(old.is<int64_t>() ? old : fresh_number(element));
    default: break;
  }
  if (!old.is<Tensor>()) return old;
  Step constant = constant_step(old.as<Tensor>());
  if (dice_.one_in(2)) constant.element = any_element_type(dice_);
  for (Datum& number : *constant.numbers) number = number_as(other_number(number), constant.element);
  return make_tensor(constant.element, constant.extents(), *constant.numbers);
}

void Mutator::set_attribute(Step& node, const Declaration& declaration, const AttributeDeclaration& attribute) {
  const List& choices = vocabulary_.choices(declaration, attribute);
  Datum value = attribute.fallback.literal;
  for (const auto* source : {&node.defaults, &node.attributes}) {
    if (const auto found = source->find(attribute.name); found != source->end()) value = found->second;
  }
  if (!attribute.is_fixed) {
    const size_t count = choices.size();
    const size_t current = std::ranges::find(choices, value) - choices.begin();
    value = count > 1 ? choices[(current + 1 + dice_.below(count - 1)) % count] : other_value(value, attribute.sort);
  }
  if (!value.is<None>() && !value.is<Unknown>()) node.attributes[attribute.name] = value;
}

bool Mutator::change_attribute() {
  // Each attribute in the graph is as likely as any other.
  std::vector<std::pair<Step*, const AttributeDeclaration*>> all;
  for (Step& step : sketch_.steps) {
    const Declaration* declaration = step.family != nullptr ? sketch_.declaration(*step.family) : nullptr;
    if (declaration == nullptr) continue;
    for (const AttributeDeclaration& attribute : declaration->attributes) {
      const bool exists = !step.family->domain.empty() || attribute.versions.contain(sketch_.opset.value_or(1));
      if (exists && !attribute.twin && !attribute.is_fixed) all.emplace_back(&step, &attribute);
    }
  }
  if (all.empty()) return false;
  const auto [node, attribute] = dice_.among(all);
  set_attribute(*node, *sketch_.declaration(*node->family), *attribute);
  return true;
}

/// The lists among a node's operands often run side by side.
bool Mutator::lengthen_lists() {
  const Step* node = pick_node();
  if (node == nullptr) return false;
  bool has_lists = false;
  for (const std::optional<Port>& port : node->operands) {
    Step* list = port ? &sketch_.steps[port->step] : nullptr;
    if (list == nullptr || !list->numbers || !list->has_fixed_type || list->axes.size() != 1) continue;
    List& items = *list->numbers;
    items.push_back(items.empty() ? fresh_number(list->element) : other_number(items.back()));
    list->set_extents({std::ssize(items)});
    has_lists = true;
  }
  return has_lists;
}

}  // namespace regraft::engine::verify
