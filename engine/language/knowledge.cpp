#include "engine/language/knowledge.hpp"

#include <boost/container_hash/hash.hpp>

#include "engine/language/conversion.hpp"
#include "engine/language/effort.hpp"
#include "engine/native/registry.hpp"

namespace regraft::engine {
namespace {

Datum as_list(const std::optional<Shape>& shape) {
  return shape ? Datum(List(shape->begin(), shape->end())) : Datum(Unknown());
}

/// As many unknowns as a small tensor of that type has elements.
Datum unknown_elements(const TensorType& type) {
  const auto extents = static_extents(type);
  const auto count = extents ? element_count(*extents) : std::nullopt;
  return count && *count <= kMostSymbolicElements ? Datum(List(*count, Unknown())) : Datum(Unknown());
}

/// It does not decline, since it also runs outside of expressions.
Datum listed(const Tensor& tensor) {
  const size_t computed = tensor.is_deferred() ? tensor.byte_size() : 0;
  if (tensor.count() > kLongestList || !effort().can_compute(computed)) return Unknown();
  effort().take_steps(tensor.count());
  effort().compute(computed);
  return elements_of(tensor);
}

size_t hash_of_facts(const ValueFacts& facts) {
  if (facts.constant) return facts.constant.sample_hash();
  size_t hash = boost::hash_value(std::tie(facts.type.element, facts.elements));
  if (facts.type.shape) boost::hash_combine(hash, *facts.type.shape);
  return hash;
}

}  // namespace

bool differ(const ValueFacts& a, const ValueFacts& b) {
  return a.type != b.type || !a.constant != !b.constant || a.elements != b.elements;
}

Knowledge::Knowledge(const Graph& graph) : graph_(graph), ids_(graph.value_ids().size(), kNoFacts) {
  add({});
  effort().begin(graph);
}

FactsId Knowledge::add(ValueFacts facts) {
  if (facts.constant && facts.constant.count() > kMostSymbolicElements) {
    if (vacant_.empty()) return entries_.add({std::move(facts)});
    const FactsId id = vacant_.back();
    vacant_.pop_back();
    entries_[id].facts = std::move(facts);
    return id;
  }
  const size_t hash = hash_of_facts(facts);
  const auto [listed, is_new] = shared_.try_emplace(hash, entries_.size());
  if (!is_new && entries_[listed->second].facts == facts) return listed->second;
  return entries_.add({std::move(facts), hash, true});
}

void Knowledge::vacate(FactsId id) {
  entries_[id] = {};
  vacant_.push_back(id);
}

size_t Knowledge::hash_of(ValueId constant) const {
  const Entry& entry = entries_[id_of(constant)];
  return entry.is_shared ? entry.hash : hash_of_facts(entry.facts);
}

ElementType Knowledge::element_type(const Datum& tensor) const {
  if (const auto* value = tensor.get_if<ValueId>()) return (*this)[*value].type.element;
  return type(tensor).element;
}

Datum Knowledge::shape(const Datum& tensor) const {
  if (!tensor.is<ValueId>()) return as_list(type(tensor).shape);
  const Entry& entry = entries_[id_of(tensor.as<ValueId>())];
  if (entry.shape.is<None>()) entry.shape = as_list(entry.facts.type.shape);
  return entry.shape;
}

TensorType Knowledge::type(const Datum& tensor) const {
  if (const auto* value = tensor.get_if<ValueId>()) return (*this)[*value].type;
  if (const auto* contents = tensor.get_if<Tensor>()) return type_of(*contents);
  if (const auto* whole = tensor.get_if<TensorType>()) return *whole;
  if (const auto* element = tensor.get_if<ElementType>()) return {*element};
  require(tensor.is<Unknown>(), "this is no tensor");
  return {};
}

Tensor Knowledge::constant(const Datum& datum) const {
  if (const auto* value = datum.get_if<ValueId>()) return (*this)[*value].constant;
  return datum.is<Tensor>() ? datum.as<Tensor>() : Tensor();
}

Datum Knowledge::items(const Datum& datum) const {
  if (datum.is<List>() || datum.is<Unknown>()) return datum;
  if (const auto* contents = datum.get_if<Tensor>()) return listed(*contents);
  require(datum.is<ValueId>(), "this is no list");
  const ValueId value = datum.as<ValueId>();
  return is_shared(id_of(value)) ? few_items(value) : listed((*this)[value].constant);
}

Datum Knowledge::items_from(const ValueFacts& facts) {
  if (facts.elements.is<List>()) return facts.elements;
  return facts.constant ? elements_of(facts.constant) : unknown_elements(facts.type);
}

Datum Knowledge::plain(const Datum& datum) const {
  if (!is_tensor(datum)) return datum;
  const Datum elements = items(datum);
  return elements.is<List>() && shape(datum).as<List>().empty() ? elements.as<List>().front() : elements;
}

Datum Knowledge::scalar(const Datum& datum) const {
  Datum elements = is_tensor(datum) ? items(datum) : datum;
  if (!elements.is<List>()) return elements;
  require(elements.as<List>().size() == 1, "a list stands where one item must");
  return elements.as<List>().front();
}

Truth Knowledge::truth_of_other(const Datum& datum) const {
  if (datum.is<Unknown>()) return std::nullopt;
  require(is_tensor(datum) || datum.is<List>(), "this is no condition");
  return truth(scalar(datum));
}

}  // namespace regraft::engine
