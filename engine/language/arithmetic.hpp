#pragma once

#include <algorithm>
#include <compare>

#include "engine/language/knowledge.hpp"
#include "engine/native/registry.hpp"

// Arithmetic and three-valued logic on single items: integers, symbolic ones, floats, booleans as 0 and 1, and
// unknowns. Overflow, and items of any other sort, are declined.
namespace regraft::engine {

inline bool is_plain_number(const Datum& item) { return item.is<int64_t>() || item.is<double>() || item.is<bool>(); }
/// Whether an int64_t holds it exactly.
bool is_whole(double real);
/// A float must be whole.
int64_t as_integer(const Datum& number);
inline double as_real(const Datum& number) {
  return number.is<double>() ? number.as<double>() : static_cast<double>(as_integer(number));
}

// Lists of floats can be as long as a layer is wide, so what is done to floats is inline.
namespace arithmetic {

inline bool are_reals(const Datum& a, const Datum& b) {
  return a.is<double>() ? is_plain_number(b) : b.is<double>() && is_plain_number(a);
}
Datum on_others(const Datum& a, const Datum& b, Dim (*function)(const Dim&, const Dim&));
std::optional<std::partial_ordering> order_of_others(const Datum& a, const Datum& b);
Truth is_other_less(const Datum& a, const Datum& b);

template <class OnReals>
Datum compute(const Datum& a, const Datum& b, OnReals on_reals, Dim (*on_dims)(const Dim&, const Dim&)) {
  return are_reals(a, b) ? Datum(on_reals(as_real(a), as_real(b))) : on_others(a, b, on_dims);
}

/// Exact. Nothing unless both are plain numbers.
inline std::optional<std::partial_ordering> order_of(const Datum& a, const Datum& b) {
  if (a.is<int64_t>() && b.is<int64_t>()) return a.as<int64_t>() <=> b.as<int64_t>();
  if (a.is<double>() && b.is<double>()) return a.as<double>() <=> b.as<double>();
  return order_of_others(a, b);
}

}  // namespace arithmetic

inline Datum add(const Datum& a, const Datum& b) { return arithmetic::compute(a, b, std::plus(), operator+); }
inline Datum subtract(const Datum& a, const Datum& b) { return arithmetic::compute(a, b, std::minus(), operator-); }
inline Datum multiply(const Datum& a, const Datum& b) {
  return arithmetic::compute(a, b, std::multiplies(), operator*);
}
Datum divide(const Datum& a, const Datum& b);
Datum divide_down(const Datum& a, const Datum& b);
Datum modulo(const Datum& a, const Datum& b);
Datum smaller(const Datum& a, const Datum& b);
Datum larger(const Datum& a, const Datum& b);
Datum negated(const Datum& a);

inline Truth negation(Truth a) { return a ? Truth(!*a) : a; }

inline Truth is_less(const Datum& a, const Datum& b) {
  const auto order = arithmetic::order_of(a, b);
  return order ? std::is_lt(*order) : arithmetic::is_other_less(a, b);
}
inline Truth is_at_most(const Datum& a, const Datum& b) {
  const auto order = arithmetic::order_of(a, b);
  return order ? std::is_lteq(*order) : negation(arithmetic::is_other_less(b, a));
}
/// One answer for the whole, whatever they are.
Truth are_equal(const Knowledge& known, const Datum& a, const Datum& b);
/// Whether they are certain to be equal, where tensors must be one value or equal constants.
bool agree(const Knowledge& known, const Datum& a, const Datum& b);

inline Truth both(Truth a, Truth b) {
  if (a == false || b == false) return false;
  return a && b ? Truth(true) : std::nullopt;
}
inline Truth one_of(Truth a, Truth b) { return negation(both(negation(a), negation(b))); }

/// Applies `function` item by item. A single item goes with each item of a list, and a tensor is its elements.
template <class Function, class... Operands>
Datum itemwise(const Knowledge& known, const Function& function, const Operands&... operands) {
  if ((is_tensor(operands) || ...)) return itemwise(known, function, known.plain(operands)...);
  if (!(operands.template is<List>() || ...)) return function(operands...);

  const auto length_of = [](const Datum& operand) { return operand.is<List>() ? operand.as<List>().size() : 0; };
  const size_t length = std::max({length_of(operands)...});
  require(((!operands.template is<List>() || length_of(operands) == length) && ...), "the lists differ in length");
  List results(length);
  const auto fill = [&](const auto*... firsts) {
    // A single item stands still while the lists go by.
    for (Datum& result : results) {
      const bool are_single = !((firsts->template is<List>() || is_tensor(*firsts)) || ...);
      result = are_single ? Datum(function(*firsts...)) : itemwise(known, function, *firsts...);
      ((firsts += firsts != &operands ? 1 : 0), ...);
    }
  };
  fill(operands.items().data()...);
  return results;
}

}  // namespace regraft::engine
