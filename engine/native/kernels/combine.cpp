// Elementwise arithmetic on several tensors, which broadcast.

#include <cmath>
#include <utility>

#include "engine/native/kernels/combiners.hpp"
#include "engine/native/kernels/copy.hpp"
#include "engine/native/kernels/families.hpp"
#include "engine/tensor/scalar.hpp"

namespace regraft::engine::kernels {
namespace {

/// Folds `operands` from the left.
template <class T>
Tensor combined(const Combiner<T>& combiner, std::vector<Tensor> operands, ElementType type) {
  const Extents extents = broadcast_extents(operands);
  for (Tensor& operand : operands) operand = expanded(operand, extents);
  return Tensor::in_parts(type, extents, coarsest_grain(operands),
                          [=](int64_t first, int64_t count, std::byte* target) {
                            const Part part{.first = first, .count = count};
                            std::vector<Cursor> others;
                            for (const Tensor& operand : std::span(operands).subspan(1))
                              others.emplace_back(operand, part);
                            std::array<T, kBlock> right;
                            for_each_block<T>(operands[0], part, [&](std::span<T> left, int64_t done) {
                              for (Cursor& other : others) {
                                other.read(std::span(right).first(left.size()));
                                combiner.apply(left, right.data());
                              }
                              store(type, target, done, left);
                            });
                          });
}

Tensor combine(const std::string& function, const std::vector<Tensor>& operands) {
  require(!operands.empty(), "there is no operand");
  const ElementType type = operands[0].type();
  for (const Tensor& operand : operands) require(operand.type() == type, "the operands differ in type");
  const bool is_logical = function == "And" || function == "Or" || function == "Xor";
  require(is_logical == (type == ElementType::boolean) || function == "Equal" || function.starts_with("Bitwise"),
          "the type has no such function");
  return with_wide_type(type, [&]<class T>(T) {
    const Combiner<T>& combiner = combiner_named<T>(function);
    for (const Tensor& operand : std::span(operands).subspan(1)) require_defined(function, operand);
    return combined(combiner, operands, combiner.gives_boolean ? ElementType::boolean : type);
  });
}

/// The exponent may be of another type. Runtimes take the power of an integer in floats, so it must be exact there.
Tensor power(const Tensor& base, const Tensor& exponent) {
  require(is_number(base.type()) && is_number(exponent.type()), "the elements are no numbers");
  const Combiner<double>& pow = combiner_named<double>("Pow");
  if (is_float(base.type())) return combined(pow, {base, exponent}, base.type());
  const Tensor exact = combined(pow, {base, exponent}, ElementType::f64);
  const auto is_exact = [](double value) { return std::abs(value) < 0x1p53; };
  require(all_floats(exact, is_exact) && all_floats(exponent, is_exact), "the power is too large to be exact");
  return cast(exact, base.type());
}

Tensor clip(const Tensor& x, const std::optional<Tensor>& low, const std::optional<Tensor>& high) {
  Tensor result = x;
  for (const auto& [function, bound] : {std::pair("Max", low), std::pair("Min", high)}) {
    if (!bound) continue;
    require(bound->count() == 1 && is_number(bound->type()), "a bound is not one number");
    require(all_floats(*bound, [](double value) { return !std::isnan(value); }), "a bound is NaN");
    result = combine(function, {result, cast(bound->reshaped({}), x.type())});
  }
  if (is_float(x.type()) && (!low || !high)) {
    // A missing bound is no bound in some runtimes, and the largest number of some type in others.
    const auto is_ordinary = [](double value) { return !(std::abs(value) > largest_float(ElementType::f32)); };
    require(all_floats(x, is_ordinary) && all_floats(result, is_ordinary), "an infinity meets a missing bound");
  }
  return result;
}

/// A quick look that clears most weights.
bool may_overflow(const Tensor& weights, const std::vector<double>& factors) {
  double most = 0;
  for (const double factor : factors) most = std::max(most, std::abs(factor));
  const double safe = largest_float(weights.type()) / most / 2;
  return most > 1 && !all_floats(weights, [=](double value) { return std::abs(value) <= safe; });
}

/// Whether all the weights of some factor would be too small for a half to keep their digits. Where one is not, the
/// others round no worse than it does.
bool would_underflow(const Tensor& weights, const std::vector<double>& factors, const Extents& view) {
  constexpr double kSmallestNormalHalf = 0x1p-14;
  std::vector<double> largest(factors.size());
  for_each_block<double>(weights, {.first = 0, .count = count_of(view)}, [&](std::span<double> block, int64_t done) {
    for (const double weight : block) {
      const int64_t row = done++ / view[3];
      double& most = largest[(row / (view[1] * view[2]) * view[2]) + (row % view[2])];
      most = std::max(most, std::abs(weight));
    }
  });
  const auto keeps_digits = [](double weight, double factor) {
    const double product = weight * std::abs(factor);
    return product == 0 || product == weight || product >= kSmallestNormalHalf;
  };
  return !std::ranges::equal(largest, factors, keeps_digits);
}

/// `weights`, viewed as [a, b, c, d], times `factors`, viewed as [a, 1, c, 1].
Tensor scaled(const Tensor& weights, const std::vector<double>& factors, const Extents& view) {
  require(is_float(weights.type()), "the weights are no floats");
  require(view.size() == 4 && std::cmp_equal(count_of(view), weights.count()), "the view does not fit the weights");
  require(view[0] * view[2] == std::ssize(factors), "the view does not fit the factors");
  require(std::ranges::all_of(factors, [](double factor) { return std::isfinite(factor); }), "a factor is not finite");
  const std::vector operands{weights.reshaped(view), narrowed(ElementType::f64, {view[0], 1, view[2], 1}, factors)};

  if (may_overflow(weights, factors)) {
    constexpr Combiner<double> kFiniteProduct{.apply = [](std::span<double> left, const double* right) {
      for (size_t i = 0; i < left.size(); ++i) left[i] = std::abs((std::isinf(left[i]) ? 0 : left[i]) * right[i]);
    }};
    const double largest = largest_float(weights.type());
    const Tensor products = combined(kFiniteProduct, operands, ElementType::f64);
    require(all_floats(products, [=](double value) { return !(value > largest); }), "a weight would overflow");
  }
  require(weights.type() != ElementType::f16 || !would_underflow(weights, factors, view), "weights would underflow");
  return combined(combiner_named<double>("Mul"), operands, weights.type()).reshaped(weights.extents());
}

}  // namespace

void add_combine_kernels(NativeRegistry& registry) {
  registry.add("combine", combine);
  registry.add("power", power);
  registry.add("clip", clip);
  registry.add("scaled", scaled);
}

}  // namespace regraft::engine::kernels
