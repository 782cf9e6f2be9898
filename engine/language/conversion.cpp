#include "engine/language/conversion.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "engine/language/arithmetic.hpp"
#include "engine/native/registry.hpp"
#include "engine/tensor/scalar.hpp"

namespace regraft::engine {
namespace {

constexpr size_t kLargestFilledTensor = size_t{1} << 26U;

/// Null, or why the type cannot hold the number.
const char* store(ElementType type, std::byte* data, size_t index, const Datum& number) {
  if (!is_plain_number(number)) return "this is no number";
  if (is_float(type)) {
    const double wanted = as_real(number);
    store_float(type, data, index, wanted);
    const double stored = load_float(type, data, index);
    const bool fits = std::isfinite(wanted) ? std::isfinite(stored) : (stored == wanted || std::isnan(wanted));
    return fits ? nullptr : "a number is too large for its type";
  }
  if (type != ElementType::boolean && !is_integer(type)) return "this type holds no numbers";
  if (number.is<double>() && !is_whole(number.as<double>())) return "this is no integer";
  const int64_t wanted = as_integer(number);
  store_integer(type, data, index, wanted);
  const bool fits = load_integer(type, data, index) == wanted && (type != ElementType::u64 || wanted >= 0);
  return fits ? nullptr : "a number does not fit its type";
}

/// For the types that C++ has.
template <class Element, class Number>
List widened(const Bytes& bytes) {
  List numbers(bytes.size() / sizeof(Element));
  for (size_t index = 0; index < numbers.size(); ++index) {
    Element element{};
    std::memcpy(&element, bytes.data() + (index * sizeof element), sizeof element);
    numbers[index] = Number{element};
  }
  return numbers;
}

ElementType natural_type(std::span<const Datum> items) {
  if (std::ranges::any_of(items, &Datum::is<double>)) return ElementType::f32;
  if (items.empty() || items.front().is<int64_t>()) return ElementType::i64;
  return items.front().is<std::string>() ? ElementType::string : ElementType::boolean;
}

bool is_of_kind(const Datum& datum, Kind kind) {
  switch (kind) {
    case Kind::any: return !datum.is<Unknown>();
    case Kind::boolean: return datum.is<bool>();
    case Kind::integer: return datum.is<int64_t>();
    case Kind::real: return datum.is<double>() || datum.is<int64_t>();
    case Kind::string: return datum.is<std::string>();
    case Kind::element_type: return datum.is<ElementType>();
    case Kind::tensor_type: return datum.is<TensorType>();
    case Kind::tensor: return datum.is<Tensor>();
    case Kind::body: return datum.is<RegionId>();
  }
  return false;
}

}  // namespace

Datum element_at(ElementType type, const std::byte* data, size_t index) {
  if (is_float(type)) return load_float(type, data, index);
  if (type == ElementType::boolean) return load_integer(type, data, index) != 0;
  if (!is_integer(type)) return Unknown();
  const int64_t integer = load_integer(type, data, index);
  return type == ElementType::u64 && integer < 0 ? Datum(Unknown()) : Datum(integer);
}

Datum as_element(ElementType type, const Datum& item) {
  if (type == ElementType::string) return item;
  std::array<std::byte, sizeof(int64_t)> bytes{};
  return store(type, bytes.data(), 0, item) == nullptr ? element_at(type, bytes.data(), 0) : Unknown();
}

Datum elements_of(const Tensor& tensor) {
  if (tensor.count() > kLongestList) return Unknown();
  if (tensor.type() == ElementType::string) return List(tensor.strings().begin(), tensor.strings().end());
  const Bytes bytes = tensor.bytes();
  const ElementType type = tensor.type();
  if (type == ElementType::f32) return widened<float, double>(bytes);
  if (type == ElementType::i64) return widened<int64_t, int64_t>(bytes);
  List elements(tensor.count());
  for (size_t index = 0; index < elements.size(); ++index) elements[index] = element_at(type, bytes.data(), index);
  return elements;
}

Tensor make_tensor(ElementType type, Extents extents, const Datum& numbers) {
  const std::span<const Datum> items = numbers.items();
  if (std::ranges::any_of(items, is_open)) return {};
  const auto count = element_count(extents);
  require(count && *count <= kLargestFilledTensor, "a tensor's sizes are negative or too large");
  require(items.size() == *count || items.size() == 1, "the numbers do not fill the shape");
  if (type == ElementType::string) {
    require(std::ranges::all_of(items, &Datum::is<std::string>), "this is no string");
    std::vector<std::string> strings(*count);
    for (size_t index = 0; index < *count; ++index) strings[index] = items[index % items.size()].as<std::string>();
    return Tensor::of_strings(std::move(extents), std::move(strings));
  }
  return Tensor::filled(type, std::move(extents), [&](std::span<std::byte> bytes) {
    for (size_t index = 0; index < *count; ++index) {
      const char* fault = store(type, bytes.data(), index, items[items.size() == 1 ? 0 : index]);
      require(fault == nullptr, fault);
    }
  });
}

Tensor make_tensor(const Datum& numbers, ElementType type) {
  const std::span<const Datum> items = numbers.items();
  return make_tensor(type == ElementType::unknown ? natural_type(items) : type,
                     numbers.is<List>() ? Extents{static_cast<int64_t>(items.size())} : Extents(), numbers);
}

Dim as_dim(const Datum& datum) {
  if (const auto* symbolic = datum.get_if<Dim>()) return *symbolic;
  return datum.is<Unknown>() ? Dim() : Dim(as_integer(datum));
}

Shape as_shape(const List& sizes) {
  Shape shape(sizes.size());
  std::ranges::transform(sizes, shape.begin(), as_dim);
  return shape;
}

Datum convert(const Knowledge& known, const Datum& datum, Sort sort) {
  if (is_open(datum)) return Unknown();
  if (sort.depth > 0) {
    Datum items = datum.is<List>() || is_tensor(datum) ? known.items(datum) : Datum(List{datum});
    if (items.is<Unknown>()) return Unknown();
    const auto is_as_wanted = [&](const Datum& item) {
      return sort.kind == Kind::real ? item.is<double>() : is_of_kind(item, sort.kind);
    };
    if (sort.depth == 1 && sort.kind != Kind::any && std::ranges::all_of(items.as<List>(), is_as_wanted)) return items;
    List converted;
    converted.reserve(items.as<List>().size());
    for (const Datum& item : items.as<List>()) {
      if (converted.emplace_back(convert(known, item, sort.item())).is<Unknown>()) return Unknown();
    }
    return converted;
  }
  if (sort.kind == Kind::any && datum.is<List>()) return convert(known, datum, sort.list());
  if (sort.kind == Kind::tensor || (sort.kind == Kind::any && is_tensor(datum))) {
    const Tensor tensor = is_tensor(datum) ? known.constant(datum) : make_tensor(datum);
    return tensor ? Datum(tensor) : Datum(Unknown());
  }
  if (is_tensor(datum)) return convert(known, known.scalar(datum), sort);
  if (sort.kind == Kind::integer) return as_integer(datum);
  if (sort.kind == Kind::real) return as_real(datum);
  require(is_of_kind(datum, sort.kind), "a value is of the wrong sort");
  return datum;
}

bool conforms(const Datum& value, Sort sort) {
  if (sort.depth == 0) return is_of_kind(value, sort.kind);
  return std::ranges::all_of(value.items(), [&](const Datum& item) { return conforms(item, sort.item()); });
}

Datum conformed(const Datum& value, Sort sort) {
  if (sort.depth == 0) {
    return sort.kind == Kind::real ? Datum(static_cast<double>(static_cast<float>(as_real(value)))) : value;
  }
  if (value.is<List>() && sort.kind != Kind::real) return value;
  List items;
  for (const Datum& item : value.items()) items.push_back(conformed(item, sort.item()));
  return items;
}

}  // namespace regraft::engine
