#include "engine/graph/datum.hpp"

#include <array>
#include <bit>
#include <boost/container_hash/hash.hpp>

namespace regraft::engine {

template <class T>
void Datum::put_in_box(T content) {
  word_.box = new Box<T>(std::move(content));
  tag_ = kTag<T>;
}

Datum::Datum(const Dim& dim) {
  if (dim.polynomial() != nullptr) {
    put_in_box(dim);
  } else {
    tag_ = dim.is_static() ? kTag<int64_t> : kTag<Unknown>;
    word_.integer = dim.value();
  }
}

Datum::Datum(Tensor tensor) { put_in_box(std::move(tensor)); }
Datum::Datum(std::string text) { put_in_box(std::move(text)); }
Datum::Datum(List items) { put_in_box(std::move(items)); }
Datum::Datum(TensorType type) { put_in_box(std::move(type)); }

void Datum::release(const Counted* box) {
  // A sole owner need not tell anyone.
  if (box->owners.load(std::memory_order_acquire) == 1 || box->owners.fetch_sub(1, std::memory_order_acq_rel) == 1)
    delete box;
}

void Datum::throw_bad_access() { throw std::bad_variant_access(); }

bool operator==(const Datum& a, const Datum& b) {
  if (a.tag_ != b.tag_) return false;
  if (a.tag_ >= Datum::kFirstBoxed && a.word_.box == b.word_.box) return true;
  return boost::mp11::mp_with_index<boost::mp11::mp_size<Datum::Alternatives>>(a.tag_, [&](auto tag) {
    using T = boost::mp11::mp_at<Datum::Alternatives, decltype(tag)>;
    if constexpr (std::is_empty_v<T>) {
      return true;
    } else if constexpr (std::is_same_v<T, double>) {
      return std::bit_cast<uint64_t>(a.as<T>()) == std::bit_cast<uint64_t>(b.as<T>());
    } else {
      return a.as<T>() == b.as<T>();
    }
  });
}

size_t hash_value(const Datum& datum) {
  if (const auto* integer = datum.get_if<int64_t>()) return static_cast<size_t>(*integer);
  if (const auto* real = datum.get_if<double>()) return std::bit_cast<uint64_t>(*real);
  if (const auto* text = datum.get_if<std::string>()) return boost::hash_value(*text);
  if (const auto* items = datum.get_if<List>()) return boost::hash_range(items->begin(), items->end());
  if (const auto* dim = datum.get_if<Dim>()) return hash_value(*dim);
  if (const auto* tensor = datum.get_if<Tensor>()) return tensor->sample_hash();
  if (const auto* value = datum.get_if<ValueId>()) return value->index();
  return datum.tag_;
}

std::string to_text(Sort sort) {
  constexpr std::array kNames{"any", "bool", "int", "float", "string", "type", "tensor type", "tensor", "graph"};
  return std::string(sort.depth, '[') + kNames.at(static_cast<size_t>(sort.kind)) + std::string(sort.depth, ']');
}

}  // namespace regraft::engine
