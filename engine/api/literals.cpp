#include "engine/api/literals.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace regraft {

engine::ElementType element_type_of(const std::string& name) {
  const auto type = engine::element_type_named(name);
  if (!type || type == engine::ElementType::unknown) throw Error(fmt::format("there is no element type {:?}", name));
  return *type;
}

Tensor to_public(const engine::Tensor& tensor) {
  if (tensor.type() == engine::ElementType::string) {
    return {tensor.extents(), std::vector(tensor.strings().begin(), tensor.strings().end())};
  }
  const auto bytes = std::make_shared<const engine::Bytes>(tensor.bytes());
  return {std::string(traits(tensor.type()).name), tensor.extents(), {bytes->data(), bytes->size()}, bytes};
}

engine::Tensor to_engine(const Tensor& tensor) {
  const engine::ElementType type = element_type_of(tensor.type());
  const std::optional<size_t> count = engine::element_count(tensor.shape());
  const auto fail = [&](const std::string& cause) {
    throw Error(fmt::format("a tensor of type {}[{}] {}", tensor.type(), fmt::join(tensor.shape(), ", "), cause));
  };
  if (!count) fail("has sizes that are negative or too large");
  if (type == engine::ElementType::string) {
    std::vector<std::string> strings = tensor.elements<std::string>();
    if (strings.size() != *count) fail(fmt::format("holds {} strings, not {}", strings.size(), *count));
    return engine::Tensor::of_strings(tensor.shape(), std::move(strings));
  }
  const size_t size = packed_size(type, *count);
  if (tensor.bytes().size() != size) fail(fmt::format("holds {} bytes, not {}", tensor.bytes().size(), size));
  return engine::Tensor::filled(type, tensor.shape(),
                                [&](std::span<std::byte> bytes) { std::ranges::copy(tensor.bytes(), bytes.begin()); });
}

Literal to_public(const engine::Datum& datum) {
  if (const auto* flag = datum.get_if<bool>()) return *flag;
  if (const auto* integer = datum.get_if<int64_t>()) return *integer;
  if (const auto* real = datum.get_if<double>()) return *real;
  if (const auto* text = datum.get_if<std::string>()) return *text;
  if (const auto* type = datum.get_if<engine::ElementType>()) return DataType{std::string(traits(*type).name)};
  if (const auto* tensor = datum.get_if<engine::Tensor>()) return to_public(*tensor);
  if (!datum.is<engine::List>()) return {};
  Literal::List items;
  for (const engine::Datum& item : datum.as<engine::List>()) items.push_back(to_public(item));
  return items;
}

engine::Datum to_engine(const Literal& literal) {
  if (const auto* flag = std::get_if<bool>(&literal)) return *flag;
  if (const auto* integer = std::get_if<int64_t>(&literal)) return *integer;
  if (const auto* real = std::get_if<double>(&literal)) return *real;
  if (const auto* text = std::get_if<std::string>(&literal)) return *text;
  if (const auto* type = std::get_if<DataType>(&literal)) return element_type_of(type->name);
  if (const auto* tensor = std::get_if<Tensor>(&literal)) return to_engine(*tensor);
  if (!std::holds_alternative<Literal::List>(literal)) return {};
  engine::List items;
  for (const Literal& item : std::get<Literal::List>(literal)) items.push_back(to_engine(item));
  return items;
}

}  // namespace regraft
