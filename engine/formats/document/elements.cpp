#include "engine/formats/document/elements.hpp"

#include <cmath>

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
  return tensor.rank() == 0 ? elements.items.front() : elements;
}

}  // namespace regraft::engine::document
