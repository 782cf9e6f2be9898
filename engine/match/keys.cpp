#include "engine/match/keys.hpp"

#include <cmath>

#include "engine/language/arithmetic.hpp"
#include "engine/language/conversion.hpp"

namespace regraft::engine {
namespace {

KeyRange only(Key key) { return {key, key}; }

Key key_of_attribute(const Datum& value) { return static_cast<uint32_t>(hash_value(value)); }

bool begins_with_number(std::span<const Datum> items) {
  return !items.empty() && items.size() <= kMostSymbolicElements && is_plain_number(items.front()) &&
         !std::isnan(as_real(items.front()));
}

/// The literals that could round to the first of a constant's elements.
KeyRange near_first(const Datum& elements, ElementType element_type) {
  const Datum& first = elements.items().empty() ? elements : elements.items().front();
  if (!first.is<double>()) return is_plain_number(first) ? only(as_real(first)) : kNoKey;
  const double number = first.as<double>();
  if (!std::isfinite(number)) return std::isnan(number) ? kNoKey : only(number);
  // The narrowest floats saturate. Among the others, f16 has the widest steps around zero.
  constexpr double kWidestStepAtZero = 0x1p-24;
  const ElementTraits& type = traits(element_type);
  if (type.bits < 16) return kEveryKey;
  const double slack = (std::abs(number) / static_cast<double>(int64_t{1} << type.fraction_bits)) + kWidestStepAtZero;
  return {number - slack, number + slack};
}

KeyRange near_first(const Knowledge& known, const Datum& operand) {
  if (const auto* tensor = operand.get_if<Tensor>()) return near_first(elements_of(*tensor), tensor->type());
  const auto* value = operand.get_if<ValueId>();
  if (value == nullptr || !known[*value].constant || !known.is_shared(known.id_of(*value))) return kNoKey;
  return near_first(known.few_items(*value), known[*value].type.element);
}

}  // namespace

Probe probe_of(const Test& test) {
  if (test.form == Test::Form::is_among) return {Probe::Form::declaration, test.path};
  if (test.form == Test::Form::attribute) return {Probe::Form::attribute, test.path, test.name};
  if (test.form == Test::Form::holds && begins_with_number(test.literal.items()))
    return {Probe::Form::first_number, test.path};
  return {};
}

Few<Key> keys_of(const Test& test, const Datum& expected) {
  switch (probe_of(test).form) {
    case Probe::Form::declaration: return {test.declarations.begin(), test.declarations.end()};
    case Probe::Form::attribute: return {key_of_attribute(expected)};
    case Probe::Form::first_number: return {as_real(test.literal.items().front())};
    case Probe::Form::other: break;
  }
  return {0.0};
}

KeyRange possible_keys_of_part(const TestTable& tests, const Inference& inference, const Probe& probe,
                               ValueId subject) {
  if (probe.form == Probe::Form::first_number)
    return near_first(inference.known(), tests.follow(inference, probe.path, subject));
  if (probe.form == Probe::Form::other) return kEveryKey;
  const NodeId node = tests.producer(inference, probe.path, subject);
  return node ? only(key_of_attribute(inference.view(node).attribute(probe.name))) : kNoKey;
}

}  // namespace regraft::engine
