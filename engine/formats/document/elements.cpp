#include "engine/formats/document/elements.hpp"

#include <fmt/format.h>

#include <cmath>

#include "engine/formats/document/fields.hpp"
#include "engine/formats/document/spelling.hpp"
#include "engine/tensor/scalar.hpp"

namespace regraft::engine::document {
namespace {

std::string spell_element(ElementType type, const std::byte* data, size_t index) {
  if (type == ElementType::f64) return spell_float(load_float(type, data, index));
  if (is_float(type)) return spell_short_float(load_float(type, data, index));
  const int64_t number = load_integer(type, data, index);
  if (type == ElementType::boolean) return number != 0 ? "true" : "false";
  return type == ElementType::u64 ? std::to_string(static_cast<uint64_t>(number)) : std::to_string(number);
}

void store_element(ElementType type, std::byte* data, size_t index, const Item& element) {
  bool fits = true;
  if (type == ElementType::boolean) {
    store_integer(type, data, index, boolean_of(element) ? 1 : 0);
  } else if (is_float(type)) {
    const double number = float_of(element);
    store_float(type, data, index, number);
    const double stored = load_float(type, data, index);
    fits = std::fpclassify(stored) == std::fpclassify(number) || (std::isfinite(stored) && std::isfinite(number));
  } else {
    const auto number =
        type == ElementType::u64 ? static_cast<int64_t>(integer_of<uint64_t>(element)) : integer_of<int64_t>(element);
    store_integer(type, data, index, number);
    fits = load_integer(type, data, index) == number;
  }
  if (!fits) throw Mistake(element.offset, fmt::format("{} does not fit {}", cite(element.text), traits(type).name));
}

void flatten(const Item& rows, std::span<const int64_t> extents, std::vector<const Item*>& flat) {
  if (extents.empty()) {
    flat.push_back(&rows);
  } else if (!rows.is(Item::Form::list) || std::ssize(rows.items) != extents.front()) {
    throw Mistake(rows.offset, fmt::format("expected a list of {} items, as the tensor's type says", extents.front()));
  } else {
    for (const Item& row : rows.items) flatten(row, extents.subspan(1), flat);
  }
}

}  // namespace

std::optional<Item> dump_elements(const Tensor& tensor) {
  Item elements = Item::list();
  if (tensor.type() == ElementType::string) {
    for (const std::string& text : tensor.strings()) elements.items.push_back(Item::string(text));
  } else if (traits(tensor.type()).kind == ElementClass::other) {
    return std::nullopt;
  } else {
    const Bytes bytes = tensor.bytes();
    for (size_t index = 0; index < tensor.count(); ++index) {
      elements.items.push_back(Item::word(spell_element(tensor.type(), bytes.data(), index)));
    }
  }
  // A NaN may have a payload, a boolean may be 2, and the spare bits of a packed type may be set.
  if (load_elements(tensor.type(), tensor.extents(), elements) != tensor) return std::nullopt;
  return tensor.rank() == 0 ? elements.items.front() : elements;
}

Tensor load_elements(ElementType type, const Extents& extents, const Item& elements) {
  const Extents flat_extents{static_cast<int64_t>(*element_count(extents))};
  const bool is_list = elements.is(Item::Form::list);
  const bool is_nested = is_list && !elements.items.empty() && elements.items.front().is(Item::Form::list);
  std::vector<const Item*> flat;
  flatten(elements, is_nested || (!is_list && extents.empty()) ? extents : flat_extents, flat);

  if (type == ElementType::string) {
    std::vector<std::string> strings(flat.size());
    std::ranges::transform(flat, strings.begin(), [](const Item* element) { return text_of(*element); });
    return Tensor::of_strings(extents, std::move(strings));
  }
  if (traits(type).kind == ElementClass::other) {
    throw Mistake(elements.offset, fmt::format("a tensor of {} is given by its `bytes`", traits(type).name));
  }
  return Tensor::filled(type, extents, [&](std::span<std::byte> bytes) {
    for (size_t index = 0; index < flat.size(); ++index) store_element(type, bytes.data(), index, *flat[index]);
  });
}

}  // namespace regraft::engine::document
