// Arithmetic, comparisons and logic.
#include <array>
#include <cmath>

#include "engine/language/arithmetic.hpp"
#include "engine/language/builtins.hpp"
#include "engine/language/conversion.hpp"

namespace regraft::engine {
namespace {

template <Datum (*kFunction)(const Datum&)>
Datum unary(const Knowledge& known, Arguments arguments) {
  return itemwise(known, [](const Datum& a) { return kFunction(a); }, arguments[0]);
}

template <Datum (*kFunction)(const Datum&, const Datum&)>
Datum binary(const Knowledge& known, Arguments arguments) {
  return itemwise(known, [](const Datum& a, const Datum& b) { return kFunction(a, b); }, arguments[0], arguments[1]);
}

Datum below(const Datum& a, const Datum& b) { return is_less(a, b); }
Datum at_most(const Datum& a, const Datum& b) { return is_at_most(a, b); }
Datum above(const Datum& a, const Datum& b) { return is_less(b, a); }
Datum at_least(const Datum& a, const Datum& b) { return is_at_most(b, a); }

Datum absolute(const Datum& a) { return a.is<double>() ? Datum(std::abs(a.as<double>())) : larger(a, negated(a)); }
Datum to_real(const Datum& a) { return a.is<Unknown>() || a.is<Dim>() ? Datum(Unknown()) : Datum(as_real(a)); }
Datum root(const Datum& a) { return to_real(a).is<Unknown>() ? Datum(Unknown()) : Datum(std::sqrt(as_real(a))); }
Datum rounded_down(const Datum& a) { return as_dim(a.is<double>() ? Datum(std::floor(a.as<double>())) : a); }
Datum rounded_up(const Datum& a) { return as_dim(a.is<double>() ? Datum(std::ceil(a.as<double>())) : a); }
Datum truncated(const Datum& a) { return as_dim(a.is<double>() ? Datum(std::trunc(a.as<double>())) : a); }
Datum size_or(const Datum& a, const Datum& b) { return nonzero_or(as_dim(a), as_dim(b)); }

Datum logical_not(const Knowledge& known, Arguments arguments) {
  return itemwise(known, [&](const Datum& item) { return negation(known.truth(item)); }, arguments[0]);
}

Datum chained(const Knowledge& known, Arguments arguments) {
  const auto conjoin = [&](const Datum& a, const Datum& b) { return both(known.truth(a), known.truth(b)); };
  return itemwise(known, conjoin, arguments[0], arguments[1]);
}

Datum equals(const Knowledge& known, Arguments arguments) {
  const Datum& a = arguments[0];
  const Datum& b = arguments[1];
  const auto is_many = [](const Datum& datum) { return datum.is<List>() || is_tensor(datum); };
  const auto is_missing = [](const Datum& datum) { return datum.is<None>() || datum.is<Unknown>(); };
  if (is_many(a) == is_many(b) || is_missing(a) || is_missing(b)) return are_equal(known, a, b);
  return itemwise(known, [&](const Datum& x, const Datum& y) { return are_equal(known, x, y); }, a, b);
}

Datum differs(const Knowledge& known, Arguments arguments) {
  return logical_not(known, std::array{equals(known, arguments)});
}

Datum agrees(const Knowledge& known, Arguments arguments) { return agree(known, arguments[0], arguments[1]); }
Datum marked(const Knowledge& known, Arguments arguments) { return known.truth(arguments[0]); }
Datum proven(const Knowledge& known, Arguments arguments) { return known.truth(arguments[0]) == true; }

/// Turns each number that is some of `literals` rounded to 32 bits into that literal.
Datum unrounded(const Knowledge& known, const Datum& numbers, std::span<const Datum> literals) {
  if (is_tensor(numbers) && known.element_type(numbers) == ElementType::f32)
    return unrounded(known, known.plain(numbers), literals);
  if (const List* items = numbers.get_if<List>()) {
    List changed;
    for (const Datum& item : *items) changed.push_back(is_tensor(item) ? item : unrounded(known, item, literals));
    return changed;
  }
  const auto rounds_to_it = [&](const Datum& literal) {
    return static_cast<float>(literal.as<double>()) == numbers.as<double>();
  };
  const auto found = numbers.is<double>() ? std::ranges::find_if(literals, rounds_to_it) : literals.end();
  return found != literals.end() ? *found : numbers;
}

Datum as_written(const Knowledge& known, Arguments arguments) {
  return unrounded(known, arguments[0], arguments[1].items());
}

Datum common_part(const Knowledge& known, const Datum& a, const Datum& b) {
  if (a.is<TensorType>() && b.is<TensorType>()) {
    const Datum shape = common_part(known, known.shape(a), known.shape(b));
    return TensorType{known.element_type(a) == known.element_type(b) ? known.element_type(a) : ElementType::unknown,
                      shape.is<List>() ? std::optional(as_shape(shape.as<List>())) : std::nullopt};
  }
  if (a.is<List>() && b.is<List>() && a.as<List>().size() == b.as<List>().size()) {
    List items(a.as<List>().size());
    std::ranges::transform(a.as<List>(), b.as<List>(), items.begin(),
                           [&](const Datum& x, const Datum& y) { return common_part(known, x, y); });
    return items;
  }
  return agree(known, a, b) ? a : Unknown();
}

Datum either(const Knowledge& known, Arguments arguments) { return common_part(known, arguments[0], arguments[1]); }

Datum where(const Knowledge& known, Arguments arguments) {
  const auto choose = [&](const Datum& condition, const Datum& a, const Datum& b) {
    const Truth truth = known.truth(condition);
    if (!truth) return common_part(known, a, b);
    return *truth ? a : b;
  };
  return itemwise(known, choose, arguments[0], arguments[1], arguments[2]);
}

/// Combines the items of a list, starting from `start` unless that is `none`.
template <class Combine>
Datum reduce(const Knowledge& known, const Datum& list, Datum start, Combine combine) {
  const Datum items = list.is<List>() || is_tensor(list) ? known.items(list) : Datum(List{list});
  if (items.is<Unknown>()) return Unknown();
  for (const Datum& item : items.as<List>()) start = start.is<None>() ? item : combine(start, known.scalar(item));
  require(!start.is<None>(), "the list is empty");
  return start;
}

template <Datum (*kCombine)(const Datum&, const Datum&), int64_t kStart>
Datum total(const Knowledge& known, Arguments arguments) {
  return reduce(known, arguments[0], kStart, kCombine);
}

template <Datum (*kChoose)(const Datum&, const Datum&)>
Datum extreme(const Knowledge& known, Arguments arguments) {
  return arguments.size() == 1 ? reduce(known, arguments[0], None(), kChoose) : binary<kChoose>(known, arguments);
}

template <Truth (*kCombine)(Truth, Truth), bool kStart>
Datum quantify(const Knowledge& known, Arguments arguments) {
  if (!arguments[0].is<List>() && !is_tensor(arguments[0])) return known.truth(arguments[0]);
  const Datum items = known.items(arguments[0]);
  if (items.is<Unknown>()) return Unknown();
  Truth verdict = kStart;
  for (const Datum& item : items.as<List>()) verdict = kCombine(verdict, known.truth(item));
  return verdict;
}

constexpr auto kBuiltins = std::to_array<Builtin>({
    {"+", 2, 2, Takes::numbers, Gives::itemwise, kAnything, binary<add>},
    {"-", 2, 2, Takes::numbers, Gives::itemwise, kAnything, binary<subtract>},
    {"*", 2, 2, Takes::numbers, Gives::itemwise, kAnything, binary<multiply>},
    {"/", 2, 2, Takes::numbers, Gives::itemwise, kReal, binary<divide>},
    {"//", 2, 2, Takes::numbers, Gives::itemwise, kAnything, binary<divide_down>},
    {"%", 2, 2, Takes::numbers, Gives::itemwise, kAnything, binary<modulo>},
    {"unary -", 1, 1, Takes::numbers, Gives::itemwise, kAnything, unary<negated>},
    {"<", 2, 2, Takes::anything, Gives::itemwise, kBoolean, binary<below>},
    {"<=", 2, 2, Takes::anything, Gives::itemwise, kBoolean, binary<at_most>},
    {">", 2, 2, Takes::anything, Gives::itemwise, kBoolean, binary<above>},
    {">=", 2, 2, Takes::anything, Gives::itemwise, kBoolean, binary<at_least>},
    {"==", 2, 2, Takes::anything, Gives::itemwise, kBoolean, equals},
    {"!=", 2, 2, Takes::anything, Gives::itemwise, kBoolean, differs},
    {"unary not", 1, 1, Takes::condition, Gives::itemwise, kBoolean, logical_not},
    {"chained comparison", 2, 2, Takes::condition, Gives::itemwise, kBoolean, chained},
    {"repeated variable", 2, 2, Takes::anything, Gives::stated, kBoolean, agrees},
    {"compared with a literal", 2, 2, Takes::anything, Gives::first, kAnything, as_written},
    {"abs", 1, 1, Takes::numbers, Gives::itemwise, kAnything, unary<absolute>},
    {"sqrt", 1, 1, Takes::numbers, Gives::itemwise, kReal, unary<root>},
    {"float", 1, 1, Takes::numbers, Gives::itemwise, kReal, unary<to_real>},
    {"floor", 1, 1, Takes::numbers, Gives::itemwise, kInteger, unary<rounded_down>},
    {"ceil", 1, 1, Takes::numbers, Gives::itemwise, kInteger, unary<rounded_up>},
    {"int", 1, 1, Takes::numbers, Gives::itemwise, kInteger, unary<truncated>},
    {"nonzero_or", 2, 2, Takes::numbers, Gives::itemwise, kInteger, binary<size_or>},
    {"min", 1, 2, Takes::numbers, Gives::item, kAnything, extreme<smaller>},
    {"max", 1, 2, Takes::numbers, Gives::item, kAnything, extreme<larger>},
    {"sum", 1, 1, Takes::numbers, Gives::stated, kAnything, total<add, 0>},
    {"product", 1, 1, Takes::numbers, Gives::item, kAnything, total<multiply, 1>},
    {"all", 1, 1, Takes::condition, Gives::stated, kBoolean, quantify<both, true>},
    {"any", 1, 1, Takes::condition, Gives::stated, kBoolean, quantify<one_of, false>},
    {"proven", 1, 1, Takes::condition, Gives::stated, kBoolean, proven},
    {"for_profit", 1, 1, Takes::condition, Gives::stated, kBoolean, marked},
    {"for_runtimes", 1, 1, Takes::condition, Gives::stated, kBoolean, marked},
    {"where", 3, 3, Takes::condition, Gives::stated, kAnything, where},
    {"either", 2, 2, Takes::anything, Gives::first, kAnything, either},
});

}  // namespace

std::span<const Builtin> number_builtins() { return kBuiltins; }

}  // namespace regraft::engine
