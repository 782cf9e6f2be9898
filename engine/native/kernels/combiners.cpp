#include "engine/native/kernels/combiners.hpp"

#include <cmath>
#include <limits>
#include <utility>

namespace regraft::engine::kernels {
namespace {

template <class T, class Function>
constexpr Combiner<T> combiner(std::string_view name, Function /*function*/) {
  const auto apply = [](std::span<T> left, const T* right) {
    vectorized([=] {
      for (size_t i = 0; i < left.size(); ++i) left[i] = static_cast<T>(Function()(left[i], right[i]));
    });
  };
  return {name, apply, std::is_same_v<std::invoke_result_t<Function, T, T>, bool>};
}

/// The type in which arithmetic on `T` cannot overflow.
template <class T>
using Wrapping = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;

template <class T>
constexpr std::array kCommonCombiners{
    combiner<T>("Add", std::plus<Wrapping<T>>()),
    combiner<T>("Sub", std::minus<Wrapping<T>>()),
    combiner<T>("Mul", std::multiplies<Wrapping<T>>()),
    combiner<T>("Max", [](T a, T b) { return a < b || std::isnan(b) ? b : a; }),
    combiner<T>("Min", [](T a, T b) { return b < a || std::isnan(b) ? b : a; }),
    combiner<T>("Equal", std::equal_to<T>()),
    combiner<T>("Less", std::less<T>()),
    combiner<T>("LessOrEqual", std::less_equal<T>()),
    combiner<T>("Greater", std::greater<T>()),
    combiner<T>("GreaterOrEqual", std::greater_equal<T>()),
};

constexpr std::array kFloatCombiners{
    combiner<double>("Div", std::divides<>()),
    combiner<double>("Pow", [](double a, double b) { return std::pow(a, b); }),
    combiner<double>("PRelu", [](double x, double slope) { return x < 0 ? x * slope : x; }),
    combiner<double>("TruncatedMod", [](double a, double b) { return std::fmod(a, b); }),
};

template <class T>
T floor_mod(T a, T b) {
  const T rest = a % b;
  return rest != 0 && (rest > 0) != (b > 0) ? rest + b : rest;
}

template <class T>
constexpr std::array kIntegerCombiners{
    combiner<T>("And", std::logical_and<T>()),
    combiner<T>("Or", std::logical_or<T>()),
    combiner<T>("Xor", [](T a, T b) { return (a != 0) != (b != 0); }),
    combiner<T>("BitwiseAnd", std::bit_and<T>()),
    combiner<T>("BitwiseOr", std::bit_or<T>()),
    combiner<T>("BitwiseXor", std::bit_xor<T>()),
    combiner<T>("ShiftLeft", [](T a, T b) { return a << b; }),
    combiner<T>("ShiftRight", [](T a, T b) { return a >> b; }),
    // The processor traps on the lowest number divided by -1.
    combiner<T>("Div", [](T a, T b) { return std::cmp_equal(b, -1) ? 0 - static_cast<uint64_t>(a) : a / b; }),
    combiner<T>("FloorMod", [](T a, T b) { return std::cmp_equal(b, -1) ? 0 : floor_mod(a, b); }),
    combiner<T>("TruncatedMod", [](T a, T b) { return std::cmp_equal(b, -1) ? 0 : a % b; }),
};

template <class T>
std::span<const Combiner<T>> own_combiners() {
  if constexpr (std::is_floating_point_v<T>) {
    return kFloatCombiners;
  } else {
    return kIntegerCombiners<T>;
  }
}

}  // namespace

template <class T>
const Combiner<T>& combiner_named(std::string_view name) {
  for (const std::span<const Combiner<T>> table : {own_combiners<T>(), {kCommonCombiners<T>}}) {
    const auto found = std::ranges::find(table, name, &Combiner<T>::name);
    if (found != table.end()) return *found;
  }
  throw Declined("the type has no such function");
}

void require_defined(std::string_view name, const Tensor& right) {
  if (is_float(right.type())) return;
  if (name == "Div" || name.ends_with("Mod")) {
    require(all_floats(right, [](double divisor) { return divisor != 0; }), "an integer is divided by zero");
  } else if (name.starts_with("Shift")) {
    const auto is_within = [bits = traits(right.type()).bits](double shift) { return 0 <= shift && shift < bits; };
    require(all_floats(right, is_within), "a shift is out of range");
  }
}

template <class T>
T neutral_element(std::string_view name, ElementType type) {
  if (name == "Add") return 0;
  if (name == "Mul") return 1;
  require(name == "Max" || name == "Min", "the function does not reduce");
  if constexpr (std::is_floating_point_v<T>) {
    return name == "Max" ? -std::numeric_limits<T>::infinity() : std::numeric_limits<T>::infinity();
  } else {
    const bool is_signed = traits(type).kind == ElementClass::signed_integer;
    const auto highest = static_cast<T>(~uint64_t{0} >> (64 - traits(type).bits + (is_signed ? 1 : 0)));
    if (name == "Min") return highest;
    return is_signed ? ~highest : 0;
  }
}

template const Combiner<double>& combiner_named(std::string_view);
template const Combiner<int64_t>& combiner_named(std::string_view);
template const Combiner<uint64_t>& combiner_named(std::string_view);
template double neutral_element(std::string_view, ElementType);
template int64_t neutral_element(std::string_view, ElementType);
template uint64_t neutral_element(std::string_view, ElementType);

}  // namespace regraft::engine::kernels
