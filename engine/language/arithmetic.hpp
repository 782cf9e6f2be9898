#pragma once

#include <algorithm>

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
double as_real(const Datum& number);

Datum add(const Datum& a, const Datum& b);
Datum subtract(const Datum& a, const Datum& b);
Datum multiply(const Datum& a, const Datum& b);
Datum divide(const Datum& a, const Datum& b);
Datum divide_down(const Datum& a, const Datum& b);
Datum modulo(const Datum& a, const Datum& b);
Datum smaller(const Datum& a, const Datum& b);
Datum larger(const Datum& a, const Datum& b);
Datum negated(const Datum& a);

Truth is_less(const Datum& a, const Datum& b);
Truth is_at_most(const Datum& a, const Datum& b);
/// One answer for the whole, whatever they are.
Truth are_equal(const Knowledge& known, const Datum& a, const Datum& b);
/// Whether they are certain to be equal, where tensors must be one value or equal constants.
bool agree(const Knowledge& known, const Datum& a, const Datum& b);

inline Truth negation(Truth a) { return a ? Truth(!*a) : a; }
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
  List results;
  results.reserve(length);
  for (size_t index = 0; index < length; ++index) {
    const auto item = [&](const Datum& operand) -> const Datum& {
      return operand.is<List>() ? operand.as<List>()[index] : operand;  // NOLINT(bugprone-return-const-ref-from-*)
    };
    const bool are_single = !((item(operands).template is<List>() || is_tensor(item(operands))) || ...);
    results.push_back(are_single ? Datum(function(item(operands)...)) : itemwise(known, function, item(operands)...));
  }
  return results;
}

}  // namespace regraft::engine
