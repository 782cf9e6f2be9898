#include "engine/language/arithmetic.hpp"

#include <cmath>

#include "engine/language/conversion.hpp"

namespace regraft::engine {
namespace {

bool is_number(const Datum& datum) { return is_plain_number(datum) || datum.is<Dim>(); }

void require_numbers(const Datum& a, const Datum& b) {
  require((is_number(a) || a.is<Unknown>()) && (is_number(b) || b.is<Unknown>()), "arithmetic needs numbers");
}

/// A long double holds every 64-bit integer exactly.
long double exactly(const Datum& number) {
  return number.is<double>() ? static_cast<long double>(number.as<double>()) : as_integer(number);
}

/// For numbers of which one is symbolic or unknown.
Truth compare_dims(const Datum& a, const Datum& b, Truth (*compare)(const Dim&, const Dim&)) {
  require_numbers(a, b);
  const auto is_fraction = [](const Datum& number) { return number.is<double>() && !is_whole(number.as<double>()); };
  return is_fraction(a) || is_fraction(b) ? std::nullopt : compare(as_dim(a), as_dim(b));
}

template <class Compare>
Truth all_pairs(const List& a, const List& b, Compare compare_items) {
  Truth verdict = a.size() == b.size();
  for (size_t index = 0; index < a.size() && verdict != false; ++index) {
    verdict = both(verdict, compare_items(a[index], b[index]));
  }
  return verdict;
}

}  // namespace

bool is_whole(double real) {
  constexpr double kIntegerLimit = 0x1p63;
  return real == std::trunc(real) && real >= -kIntegerLimit && real < kIntegerLimit;
}

int64_t as_integer(const Datum& number) {
  if (const auto* integer = number.get_if<int64_t>()) return *integer;
  if (const auto* flag = number.get_if<bool>()) return *flag ? 1 : 0;
  require(number.is<double>() && is_whole(number.as<double>()), "this is no integer");
  return static_cast<int64_t>(number.as<double>());
}

Datum arithmetic::on_others(const Datum& a, const Datum& b, Dim (*function)(const Dim&, const Dim&)) {
  require_numbers(a, b);
  if (a.is<double>() || b.is<double>()) return Unknown();
  const Dim result = function(as_dim(a), as_dim(b));
  // Dim arithmetic answers an overflow with unknown, which for plain numbers is a failure.
  require(result.is_static() || !is_plain_number(a) || !is_plain_number(b),
          "an integer overflows or is divided by zero");
  return result;
}

std::optional<std::partial_ordering> arithmetic::order_of_others(const Datum& a, const Datum& b) {
  return is_plain_number(a) && is_plain_number(b) ? std::optional(exactly(a) <=> exactly(b)) : std::nullopt;
}

Truth arithmetic::is_other_less(const Datum& a, const Datum& b) {
  if (a.is<std::string>() && b.is<std::string>()) return a.as<std::string>() < b.as<std::string>();
  return compare_dims(a, b, less);
}

Datum divide(const Datum& a, const Datum& b) {
  require_numbers(a, b);
  return is_plain_number(a) && is_plain_number(b) ? Datum(as_real(a) / as_real(b)) : Datum(Unknown());
}

Datum divide_down(const Datum& a, const Datum& b) {
  return arithmetic::compute(a, b, [](double x, double y) { return std::floor(x / y); }, floor_divide);
}

Datum modulo(const Datum& a, const Datum& b) {
  return arithmetic::compute(a, b, [](double x, double y) { return x - (std::floor(x / y) * y); }, floor_modulo);
}

Datum smaller(const Datum& a, const Datum& b) {
  return arithmetic::compute(a, b, [](double x, double y) { return x < y || std::isnan(x) ? x : y; }, minimum);
}

Datum larger(const Datum& a, const Datum& b) {
  return arithmetic::compute(a, b, [](double x, double y) { return x > y || std::isnan(x) ? x : y; }, maximum);
}

Datum negated(const Datum& a) { return a.is<double>() ? Datum(-a.as<double>()) : subtract(int64_t{0}, a); }

Truth are_equal(const Knowledge& known, const Datum& a, const Datum& b) {
  if (const auto order = arithmetic::order_of(a, b)) return std::is_eq(*order);
  if (a.is<Unknown>() || b.is<Unknown>()) return std::nullopt;
  if (a.is<None>() || b.is<None>()) return a == b;
  if (is_number(a) && is_number(b)) return compare_dims(a, b, equal);
  if (is_tensor(a) && is_tensor(b)) {
    if (agree(known, a, b)) return true;
    return both(are_equal(known, known.shape(a), known.shape(b)), are_equal(known, known.items(a), known.items(b)));
  }
  if (is_tensor(a) || is_tensor(b)) return are_equal(known, known.plain(a), known.plain(b));
  if (a.is<List>() && b.is<List>()) {
    return all_pairs(a.as<List>(), b.as<List>(),
                     [&](const Datum& x, const Datum& y) { return are_equal(known, x, y); });
  }
  if (a.is<TensorType>() && b.is<TensorType>()) {
    return both(are_equal(known, known.element_type(a), known.element_type(b)),
                are_equal(known, known.shape(a), known.shape(b)));
  }
  return a == b;
}

bool agree(const Knowledge& known, const Datum& a, const Datum& b) {
  if (is_tensor(a) && is_tensor(b)) return a == b || (known.constant(a) && known.constant(a) == known.constant(b));
  if (a.is<List>() && b.is<List>()) {
    return std::ranges::equal(a.as<List>(), b.as<List>(),
                              [&](const Datum& x, const Datum& y) { return agree(known, x, y); });
  }
  return are_equal(known, a, b) == true;
}

}  // namespace regraft::engine
