#include "engine/author/verify/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/author/notation.hpp"
#include "engine/language/conversion.hpp"
#include "engine/tensor/scalar.hpp"

namespace regraft::engine::verify {
namespace {

constexpr double kToleratedDigits = 16;
constexpr double kToleratedSpreads = 8;
constexpr size_t kNoisyRuns = 12;
constexpr double kLargestExactNumber = 8;

/// NaN and the infinities may turn into each other, but not into a number.
double distance(double a, double b) {
  if (std::isfinite(a) && std::isfinite(b)) return std::abs(a - b);
  return std::isfinite(a) == std::isfinite(b) ? 0 : HUGE_VAL;
}

Tensor with_floats(const Tensor& tensor, const std::function<double(double)>& changed) {
  if (!is_float(tensor.type())) return tensor;
  return Tensor::filled(tensor.type(), tensor.extents(), [&](std::span<std::byte> bytes) {
    for (size_t index = 0; const double real : reals_of(tensor))
      store_float(tensor.type(), bytes.data(), index++, changed(real));
  });
}

/// Floats are off by a last digit at each step.
Distortion noise_from(Dice& dice) {
  return [&dice](const Tensor& tensor, Provenance provenance) {
    if (provenance == Provenance::fed || provenance == Provenance::counted) return tensor;
    return with_floats(tensor, [&](double real) {
      // A small whole number that is stored, such as an exponent, is meant as it is.
      const bool is_exact =
          provenance == Provenance::stored && real == std::trunc(real) && std::abs(real) <= kLargestExactNumber;
      return is_exact ? real : real * (1 + precision_of(tensor.type()) * static_cast<double>(dice.between(-1, 1)));
    });
  };
}

Tensor without_given_infinities(const Tensor& tensor, Provenance provenance) {
  if (provenance != Provenance::fed && provenance != Provenance::stored) return tensor;
  return with_floats(tensor, [](double real) { return std::isfinite(real) ? real : 1; });
}

bool is_near_a_limit(const Tensor& value) {
  if (!is_float(value.type())) return false;
  const double limit = std::pow(largest_float(value.type()), 0.25);
  return std::ranges::any_of(reals_of(value), [&](double real) {
    return std::isnormal(real) && std::max(std::abs(real), 1 / std::abs(real)) > limit;
  });
}

std::string element_text(const Tensor& tensor, size_t index) {
  const Datum element = element_at(tensor.type(), tensor.bytes().data(), index);
  return element.is<double>() ? Notation().elements(make_tensor(tensor.type(), {}, element)) : Notation().text(element);
}

struct Comparison {
  const Program& program;
  std::array<Side, 2> sides;
  const Feed& feed;
  bool may_round;

  [[nodiscard]] std::optional<Flaw> flaw_in(size_t output) const {
    const Tensor& a = sides[0].outcome.outputs[output];
    const Tensor& b = sides[1].outcome.outputs[output];
    const std::string name = sides[0].outcome.outputs.size() == 1 ? "the output" : fmt::format("output {}", output);
    if (type_of(a) != type_of(b))
      return Flaw{Flaw::Kind::type, fmt::format("{} was {} and is {}", name, to_text(type_of(a)), to_text(type_of(b)))};
    if (a == b) return std::nullopt;
    if (traits(a.type()).kind == ElementClass::other) return Flaw{Flaw::Kind::elements, name + " differs"};
    const auto described = [&](size_t index) {
      return fmt::format("element {} of {} was {} and is {}", index, name, element_text(a, index),
                         element_text(b, index));
    };
    if (const auto index = first_beyond_rounding(output); index && !may_have_overflowed())
      return Flaw{Flaw::Kind::elements, described(*index)};
    if (may_round) return std::nullopt;
    const std::vector<double> first = reals_of(a);
    const auto is_same = [](double x, double y) { return distance(x, y) == 0; };
    const size_t index = std::ranges::mismatch(first, reals_of(b), is_same).in1 - first.begin();
    if (index == first.size()) return std::nullopt;
    return Flaw{Flaw::Kind::rounding, described(index) + "; a rule that may change that must say `rounds`"};
  }

  [[nodiscard]] std::optional<size_t> first_beyond_rounding(size_t output) const {
    const Tensor& a = sides[0].outcome.outputs[output];
    const Tensor& b = sides[1].outcome.outputs[output];
    const std::vector<double> first = reals_of(a);
    const std::vector<double> second = reals_of(b);
    const Bytes first_bytes = a.bytes();
    const Bytes second_bytes = b.bytes();
    std::vector<double> spreads;
    for (size_t index = 0; index < first.size(); ++index) {
      double excess = distance(first[index], second[index]);
      if (is_float(a.type())) {
        // An infinity that the graph itself holds, such as a mask's, is there on purpose.
        if (std::isinf(first[index]) && std::isnan(second[index]) && are_finite(feed)) return index;
        if (std::isfinite(excess))
          excess -= kToleratedDigits * precision_of(a.type()) * std::max(1.0, std::abs(first[index]));
        if (excess <= 0 || std::isnan(excess)) continue;
      } else if (load_integer(a.type(), first_bytes.data(), index) ==
                 load_integer(a.type(), second_bytes.data(), index)) {
        continue;
      }
      if (spreads.empty()) spreads = spreads_of(output);
      if (spreads[index] == 0 || excess > kToleratedSpreads * spreads[index]) return index;
    }
    return std::nullopt;
  }

  /// How far rounding on the way can move each element, on either side. Cancellation and steps make that far.
  [[nodiscard]] std::vector<double> spreads_of(size_t output) const {
    std::vector<double> spreads(sides[0].outcome.outputs[output].count());
    Dice dice(0);
    for (const Side& side : sides) {
      const std::vector<double> clean = reals_of(side.outcome.outputs[output]);
      for (size_t run = 0; run < kNoisyRuns; ++run) {
        const Evaluation noisy = evaluate(program, side.inference, feed, noise_from(dice));
        if (noisy.outputs.empty() || noisy.outputs[output].count() != clean.size()) continue;
        for (size_t index = 0; const double real : reals_of(noisy.outputs[output])) {
          spreads[index] = std::max(spreads[index], distance(real, clean[index]));
          ++index;
        }
      }
    }
    return spreads;
  }

  /// Any regrouping of floats moves the point where they overflow, so that proves nothing. Only the range of f16 is so
  /// narrow that a new overflow matters.
  [[nodiscard]] bool may_have_overflowed() const {
    const std::vector<Tensor>& rewritten = sides[1].outcome.values;
    const auto first = std::ranges::find_if_not(rewritten, is_finite);
    if (are_finite(sides[0].outcome.values) && (first == rewritten.end() || first->type() == ElementType::f16))
      return false;
    const auto has_extremes = [](const Side& side) {
      return std::ranges::any_of(side.outcome.values, is_near_a_limit);
    };
    // An infinity that was fed or stored is no overflow, unless the rule has worked it out.
    const auto makes_infinity = [&](const Side& side) {
      return !are_finite(evaluate(program, side.inference, feed, without_given_infinities).values);
    };
    return std::ranges::any_of(sides, has_extremes) &&
           (are_finite(sides[0].outcome.values) || std::ranges::any_of(sides, makes_infinity));
  }
};

}  // namespace

std::optional<Flaw> find_flaw(const Program& program, const Side& before, const Side& after, const Feed& feed,
                              bool may_round) {
  const Comparison comparison{program, {before, after}, feed, may_round};
  for (size_t output = 0; output < before.outcome.outputs.size(); ++output) {
    if (auto flaw = comparison.flaw_in(output)) return flaw;
  }
  return std::nullopt;
}

}  // namespace regraft::engine::verify
