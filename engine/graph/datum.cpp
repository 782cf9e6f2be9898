#include "engine/graph/datum.hpp"

#include <array>
#include <bit>
#include <boost/container_hash/hash.hpp>

namespace regraft::engine {

Datum::Datum(ElementType type) : content_(Unknown()) {
  if (type != ElementType::unknown) content_ = type;
}

Datum::Datum(Truth truth) : content_(Unknown()) {
  if (truth) content_ = *truth;
}

Datum::Datum(const Dim& dim) : content_(Unknown()) {
  if (dim.is_static()) {
    content_ = dim.value();
  } else if (!dim.is_unknown()) {
    content_ = dim;
  }
}

bool operator==(const Datum& a, const Datum& b) {
  if (a.content_.index() != b.content_.index()) return false;
  if (a.is<double>()) return std::bit_cast<uint64_t>(a.as<double>()) == std::bit_cast<uint64_t>(b.as<double>());
  if (a.is<std::string>()) return a.as<std::string>() == b.as<std::string>();
  if (a.is<List>()) return a.as<List>() == b.as<List>();
  if (a.is<TensorType>()) return a.as<TensorType>() == b.as<TensorType>();
  return a.content_ == b.content_;
}

size_t hash_value(const Datum& datum) {
  if (const auto* integer = datum.get_if<int64_t>()) return static_cast<size_t>(*integer);
  if (const auto* real = datum.get_if<double>()) return std::bit_cast<uint64_t>(*real);
  if (const auto* text = datum.get_if<std::string>()) return boost::hash_value(*text);
  if (const auto* items = datum.get_if<List>()) return boost::hash_range(items->begin(), items->end());
  if (const auto* dim = datum.get_if<Dim>()) return hash_value(*dim);
  if (const auto* tensor = datum.get_if<Tensor>()) return tensor->sample_hash();
  if (const auto* value = datum.get_if<ValueId>()) return value->index();
  return datum.content_.index();
}

std::string to_text(Sort sort) {
  constexpr std::array kNames{"any", "bool", "int", "float", "string", "type", "tensor type", "tensor", "graph"};
  return std::string(sort.depth, '[') + kNames.at(static_cast<size_t>(sort.kind)) + std::string(sort.depth, ']');
}

}  // namespace regraft::engine
