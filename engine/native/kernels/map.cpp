// Functions of one element.

#include <cmath>
#include <numbers>
#include <string_view>

#include "engine/native/kernels/elements.hpp"
#include "engine/native/kernels/families.hpp"

namespace regraft::engine::kernels {
namespace {

template <class T>
struct Mapping {
  std::string_view name;
  void (*apply)(std::span<T> values, double a, double b);
  size_t parameters;
};

/// `Function` takes an element and up to two parameters.
template <class T, class Function>
constexpr Mapping<T> mapping(std::string_view name, Function /*function*/) {
  constexpr size_t kParameters = std::is_invocable_v<Function, T>           ? 0
                                 : std::is_invocable_v<Function, T, double> ? 1
                                                                            : 2;
  const auto apply = [](std::span<T> values, [[maybe_unused]] double a, [[maybe_unused]] double b) {
    for (T& value : values) {
      if constexpr (kParameters == 0) value = Function()(value);
      if constexpr (kParameters == 1) value = Function()(value, a);
      if constexpr (kParameters == 2) value = Function()(value, a, b);
    }
  };
  return {name, apply, kParameters};
}

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }
double softplus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }
double hard_sigmoid(double x, double slope, double offset) { return std::clamp(slope * x + offset, 0.0, 1.0); }

double tanh_gelu(double x) {
  constexpr double kCubic = 0.044715;
  return x * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + kCubic * x * x * x))) / 2;
}

double shrink(double x, double bias, double threshold) {
  if (x < -threshold) return x + bias;
  return x > threshold ? x - bias : 0;
}

// Each keeps a NaN, unless its definition says otherwise.
constexpr std::array kFloatMappings{
    mapping<double>("Abs", [](double x) { return std::abs(x); }),
    mapping<double>("Acos", [](double x) { return std::acos(x); }),
    mapping<double>("Acosh", [](double x) { return std::acosh(x); }),
    mapping<double>("Asin", [](double x) { return std::asin(x); }),
    mapping<double>("Asinh", [](double x) { return std::asinh(x); }),
    mapping<double>("Atan", [](double x) { return std::atan(x); }),
    mapping<double>("Atanh", [](double x) { return std::atanh(x); }),
    mapping<double>("Ceil", [](double x) { return std::ceil(x); }),
    mapping<double>("Celu", [](double x, double alpha) { return x < 0 ? alpha * std::expm1(x / alpha) : x; }),
    mapping<double>("Cos", [](double x) { return std::cos(x); }),
    mapping<double>("Cosh", [](double x) { return std::cosh(x); }),
    mapping<double>("Elu", [](double x, double alpha) { return x < 0 ? alpha * std::expm1(x) : x; }),
    mapping<double>("Erf", [](double x) { return std::erf(x); }),
    mapping<double>("Exp", [](double x) { return std::exp(x); }),
    mapping<double>("Expm1", [](double x) { return std::expm1(x); }),
    mapping<double>("Floor", [](double x) { return std::floor(x); }),
    mapping<double>("Gelu", [](double x) { return x * std::erfc(-x / std::numbers::sqrt2) / 2; }),
    mapping<double>("HardSigmoid", [](double x, double alpha, double beta) { return hard_sigmoid(x, alpha, beta); }),
    mapping<double>("HardSwish", [](double x) { return x * hard_sigmoid(x, 1.0 / 6, 0.5); }),
    mapping<double>("IsInf",
                    [](double x, double low, double high) { return std::isinf(x) ? (x < 0 ? low : high) : 0; }),
    mapping<double>("IsNaN", [](double x) { return std::isnan(x) ? 1.0 : 0.0; }),
    mapping<double>("LeakyRelu", [](double x, double alpha) { return x < 0 ? alpha * x : x; }),
    mapping<double>("Log", [](double x) { return std::log(x); }),
    mapping<double>("Log1p", [](double x) { return std::log1p(x); }),
    mapping<double>("Mish", [](double x) { return x * std::tanh(softplus(x)); }),
    mapping<double>("Neg", [](double x) { return -x; }),
    mapping<double>("Reciprocal", [](double x) { return 1 / x; }),
    mapping<double>("Relu", [](double x) { return std::max(x, 0.0); }),
    mapping<double>("Round", [](double x) { return std::nearbyint(x); }),
    mapping<double>("Selu",
                    [](double x, double alpha, double gamma) { return gamma * (x > 0 ? x : alpha * std::expm1(x)); }),
    mapping<double>("Shrink", [](double x, double bias, double threshold) { return shrink(x, bias, threshold); }),
    mapping<double>("Sigmoid", [](double x) { return sigmoid(x); }),
    mapping<double>("Sign", [](double x) { return x == 0 || std::isnan(x) ? x : std::copysign(1.0, x); }),
    mapping<double>("Sin", [](double x) { return std::sin(x); }),
    mapping<double>("Sinh", [](double x) { return std::sinh(x); }),
    mapping<double>("Softplus", [](double x) { return softplus(x); }),
    mapping<double>("Softsign", [](double x) { return x / (1 + std::abs(x)); }),
    mapping<double>("Sqrt", [](double x) { return std::sqrt(x); }),
    mapping<double>("Swish", [](double x, double alpha) { return x * sigmoid(alpha * x); }),
    mapping<double>("Tan", [](double x) { return std::tan(x); }),
    mapping<double>("Tanh", [](double x) { return std::tanh(x); }),
    mapping<double>("TanhGelu", [](double x) { return tanh_gelu(x); }),
    mapping<double>("ThresholdedRelu", [](double x, double alpha) { return x > alpha ? x : 0; }),
};

template <class T>
T negated(T x) {
  return static_cast<T>(0 - static_cast<uint64_t>(x));
}

template <class T>
constexpr std::array kIntegerMappings{
    mapping<T>("Abs", [](T x) { return x > 0 ? x : negated(x); }),
    mapping<T>("BitwiseNot", [](T x) { return ~x; }),
    mapping<T>("Neg", [](T x) { return negated(x); }),
    mapping<T>("Not", [](T x) { return static_cast<T>(x == 0); }),
    mapping<T>("Relu", [](T x) { return std::max<T>(x, 0); }),
    mapping<T>("Sign", [](T x) { return x > 0 ? T{1} : negated(static_cast<T>(x != 0)); }),
};

template <class T>
std::span<const Mapping<T>> mappings() {
  if constexpr (std::is_floating_point_v<T>) {
    return kFloatMappings;
  } else {
    return kIntegerMappings<T>;
  }
}

Tensor map(const std::string& function, const Tensor& x, std::vector<double> parameters) {
  require((function == "Not") == (x.type() == ElementType::boolean), "the type has no such function");
  const ElementType type = function == "IsInf" || function == "IsNaN" ? ElementType::boolean : x.type();
  return with_wide_type(x.type(), [&]<class T>(T) {
    const std::span known = mappings<T>();
    const auto found = std::ranges::find(known, function, &Mapping<T>::name);
    require(found != known.end() && found->parameters == parameters.size(), "the type has no such function");
    parameters.resize(2);
    return transformed<T>(x, type, [apply = found->apply, a = parameters[0], b = parameters[1]](std::span<T> block) {
      apply(block, a, b);
    });
  });
}

}  // namespace

void add_map_kernels(NativeRegistry& registry) { registry.add("map", map); }

}  // namespace regraft::engine::kernels
