#include "engine/match/keys.hpp"

#include <cmath>

#include "engine/language/arithmetic.hpp"
#include "engine/language/conversion.hpp"

namespace regraft::engine {
namespace {

constexpr Key kEndless = std::numeric_limits<Key>::infinity();
constexpr KeyRange kEveryKey{-kEndless, kEndless};
constexpr KeyRange kNoKey{kEndless, -kEndless};

KeyRange only(Key key) { return {key, key}; }

Key key_of_attribute(const Datum& value) { return static_cast<uint32_t>(hash_value(value)); }

std::optional<double> first_number(std::span<const Datum> items) {
  if (items.empty() || items.size() > kMostSymbolicElements || !is_plain_number(items.front())) return std::nullopt;
  const double number = as_real(items.front());
  return std::isnan(number) ? std::nullopt : std::optional(number);
}

/// The literals that could round to a constant's first element.
KeyRange near_first_element(const Knowledge& known, const Datum& operand) {
  if (!is_tensor(operand)) return kNoKey;
  const Tensor& constant = operand.is<Tensor>() ? operand.as<Tensor>() : known[operand.as<ValueId>()].constant;
  if (!constant || constant.count() > kMostSymbolicElements) return kNoKey;
  const auto number = first_number(known.items(operand).items());
  if (!number) return kNoKey;
  const ElementTraits& type = traits(constant.type());
  if (type.kind != ElementClass::floating || std::isinf(*number)) return only(*number);
  // The narrowest floats saturate. Among the others, f16 has the widest steps around zero.
  constexpr double kWidestStepAtZero = 0x1p-24;
  if (type.bits < traits(ElementType::f16).bits) return kEveryKey;
  const double slack = (std::abs(*number) / static_cast<double>(uint64_t{1} << type.fraction_bits)) + kWidestStepAtZero;
  return {*number - slack, *number + slack};
}

}  // namespace

Probe probe_of(const Test& test) {
  if (test.form == Test::Form::is_among) return {Probe::Form::declaration, test.path};
  if (test.form == Test::Form::attribute) return {Probe::Form::attribute, test.path, test.name};
  if (test.form == Test::Form::holds && first_number(test.literal.items()))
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

KeyRange possible_keys(const TestTable& tests, const Inference& inference, const Probe& probe, ValueId subject) {
  if (probe.form == Probe::Form::other) return kEveryKey;
  if (probe.form == Probe::Form::first_number)
    return near_first_element(inference.known(), tests.follow(inference, probe.path, subject));
  const NodeId node = tests.producer(inference, probe.path, subject);
  if (!node) return kNoKey;
  return only(probe.form == Probe::Form::declaration ? static_cast<Key>(inference.declaration(node)->index)
                                                     : key_of_attribute(inference.view(node).attribute(probe.name)));
}

}  // namespace regraft::engine
