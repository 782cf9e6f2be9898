// The part of Mutator that changes the shapes and types of inputs and constants.
#include <algorithm>
#include <cmath>

#include "engine/author/verify/mutator.hpp"
#include "engine/native/registry.hpp"

namespace regraft::engine::verify {
namespace {

constexpr size_t kHighestRank = 6;

int64_t any_extent(Dice& dice) { return dice.one_of({0, 1, 1, 1, 2, 2, 3, 3, 4, 5, 6}); }

/// A list with an item for each axis, or for both ends of each, as it would be with one more axis at the end.
List with_last_axis(List items, size_t rank) {
  if (items.empty() || !items[0].is<int64_t>()) return items;
  const auto holds = [&](size_t axis) { return std::ranges::count(items, Datum(static_cast<int64_t>(axis))) == 1; };
  if (items.size() == rank) {
    const bool is_permutation = holds(0) && holds(rank - 1);
    items.push_back(is_permutation ? static_cast<int64_t>(rank) : Datum(items.back()));
  } else if (items.size() == 2 * rank) {
    items.insert(items.begin() + rank, int64_t{0});
    items.emplace_back(int64_t{0});
  }
  return items;
}

}  // namespace

ElementType any_element_type(Dice& dice) {
  using enum ElementType;
  return dice.one_of({f32, f32, f32, f16, f16, f64, bf16, i32, i32, i64, i64, i8, i16, u8, u32, boolean});
}

Datum number_as(const Datum& number, ElementType element) {
  if (const auto* flag = number.get_if<bool>())
    return element == ElementType::boolean ? number : number_as(int64_t{*flag}, element);
  if (const auto* real = number.get_if<double>()) {
    return is_float(element) ? number : number_as(std::abs(*real) < 1e9 ? int64_t{std::lround(*real)} : 1, element);
  }
  const auto* integer = number.get_if<int64_t>();
  if (integer == nullptr) return number;
  if (is_float(element)) return static_cast<double>(*integer);
  if (element == ElementType::boolean) return *integer != 0;
  return traits(element).kind == ElementClass::unsigned_integer && *integer < 0 ? -(*integer + 1) : *integer;
}

void Mutator::refill(Step& leaf) {
  const auto count = element_count(leaf.extents());
  require(count && *count <= kMostElements, "a tensor is too large");
  if (!leaf.numbers) return;
  List& numbers = *leaf.numbers;
  if (numbers.empty()) numbers.push_back(fresh_number(leaf.element));
  const bool stays_uniform = std::ranges::count(numbers, numbers[0]) == std::ssize(numbers) && !dice_.one_in(4);
  while (numbers.size() < *count) numbers.push_back(stays_uniform ? Datum(numbers[0]) : fresh_number(leaf.element));
  numbers.resize(*count);
}

Extents Mutator::broadcastable_extents() {
  const Step* model = pick([](const Step& step) { return !step.has_fixed_type && !step.axes.empty(); });
  Extents sizes = model != nullptr ? model->extents() : Extents();
  if (dice_.one_in(2)) sizes.erase(sizes.begin(), sizes.begin() + dice_.below(sizes.size() + 1));
  for (int64_t& size : sizes) size = dice_.one_in(3) ? 1 : size;
  if (dice_.one_in(4)) sizes.insert(sizes.begin(), dice_.between(1, 2));
  return sizes;
}

bool Mutator::resize_axis() {
  Step* leaf = pick_leaf();
  if (leaf == nullptr || leaf->axes.empty()) return false;
  Axis& axis = dice_.among(leaf->axes);
  if (dice_.one_in(6)) {
    std::swap(axis, dice_.among(leaf->axes));
  } else {
    axis = {any_extent(dice_)};
  }
  refill(*leaf);
  return true;
}

/// Sizes that are equal, or are multiples of each other, often have to stay so.
bool Mutator::resize_together() {
  const Step* model = pick([](const Step& step) { return !step.has_fixed_type && !step.axes.empty(); });
  if (model == nullptr) return false;
  const int64_t old = dice_.among(model->axes).extent;
  const int64_t now = any_extent(dice_);
  const bool takes_all = old > 1 && dice_.one_in(2);
  const bool takes_multiples = old > 1 && dice_.one_in(2);
  const bool takes_lists = !dice_.one_in(3);
  const auto resized = [&](int64_t size) {
    const bool is_related = size == old || (takes_multiples && size > old && size % old == 0 && size < 1000);
    if (!is_related || (!takes_all && dice_.one_in(3))) return size;
    return size == old ? now : size / old * now;
  };
  for (Step& step : sketch_.steps) {
    if (step.family != nullptr) continue;
    if (!step.has_fixed_type || !step.numbers) {
      for (Axis& axis : step.axes) {
        if (const int64_t size = resized(axis.extent); size != axis.extent) axis = {size};
      }
      refill(step);
    } else if (takes_lists) {
      for (Datum& number : *step.numbers) number = number.is<int64_t>() ? resized(number.as<int64_t>()) : number;
    }
  }
  return old != now;
}

bool Mutator::hide_size() {
  Step* input = pick(&Step::is_input);
  if (input == nullptr) return false;
  if (input->axes.empty() || dice_.one_in(4)) {
    input->hides_rank = !input->hides_rank;
    return true;
  }
  Axis& axis = dice_.among(input->axes);
  axis.symbol = axis.symbol.empty() || dice_.one_in(2) ? dice_.one_of({"N", "M", "K"}) : "";
  return true;
}

bool Mutator::change_rank() {
  Step* leaf = pick_leaf();
  if (leaf == nullptr) return false;
  std::vector<Axis>& axes = leaf->axes;
  if (!axes.empty() && (axes.size() >= kHighestRank || dice_.one_in(2))) {
    axes.erase(axes.begin() + dice_.below(axes.size()));
  } else {
    const size_t place = dice_.one_in(3) ? 0 : dice_.below(axes.size() + 1);
    axes.insert(axes.begin() + place, Axis{dice_.one_of({1, 1, 2, 3})});
  }
  refill(*leaf);
  return true;
}

bool Mutator::add_axis_everywhere() {
  const Step* model = pick(&Step::is_input);
  if (model == nullptr || model->axes.size() >= kHighestRank) return false;
  const size_t rank = model->axes.size();
  const int64_t extent = dice_.between(1, 3);
  const bool is_first = dice_.one_in(3);
  for (Step& step : sketch_.steps) {
    if (step.numbers && step.has_fixed_type) {
      if (step.axes.size() != 1 || is_first || rank < 2) continue;
      step.numbers = with_last_axis(*step.numbers, rank);
      step.set_extents({std::ssize(*step.numbers)});
    } else if (step.axes.size() == rank) {
      step.axes.insert(is_first ? step.axes.begin() : step.axes.end(), Axis{extent});
      refill(step);
    }
    for (auto& [name, value] : step.attributes) {
      if (value.is<List>() && !is_first) value = with_last_axis(value.as<List>(), rank);
    }
  }
  return true;
}

bool Mutator::borrow_shape() {
  Step* leaf = pick_leaf();
  if (leaf == nullptr) return false;
  leaf->set_extents(broadcastable_extents());
  refill(*leaf);
  return true;
}

bool Mutator::change_type() {
  const Step* model = pick_leaf();
  const ElementType now = any_element_type(dice_);
  if (model == nullptr || model->has_fixed_type || model->element == now) return false;
  for (const ElementType old = model->element; Step & step : sketch_.steps) {
    if (step.element != old || step.has_fixed_type) continue;
    step.element = now;
    for (Datum& number : step.numbers ? *step.numbers : std::span<Datum>()) number = number_as(number, now);
  }
  return true;
}

bool Mutator::toggle_constant() {
  Step* leaf = pick_leaf();
  if (leaf == nullptr) return false;
  leaf->numbers = leaf->numbers ? std::nullopt : std::optional(List());
  leaf->set_extents(leaf->extents());
  refill(*leaf);
  return true;
}

bool Mutator::simplify_leaf() {
  Step* leaf = pick([](const Step& step) { return step.family == nullptr; });
  if (leaf == nullptr) return false;
  leaf->hides_rank = false;
  if (leaf->numbers && !leaf->numbers->empty() && !dice_.one_in(3)) {
    const Datum plain = number_as(dice_.between(0, 1), leaf->element);
    dice_.among(*leaf->numbers) = plain;
    if (dice_.one_in(3)) std::ranges::fill(*leaf->numbers, plain);
  } else if (!leaf->axes.empty()) {
    Axis& axis = dice_.among(leaf->axes);
    axis = {dice_.between(std::min<int64_t>(axis.extent, 1), axis.extent)};
    refill(*leaf);
  }
  return true;
}

}  // namespace regraft::engine::verify
