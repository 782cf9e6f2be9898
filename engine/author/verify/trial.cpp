#include "engine/author/verify/trial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <regraft/error.hpp>

#include "engine/author/verify/sketch_text.hpp"
#include "engine/language/conversion.hpp"
#include "engine/native/registry.hpp"
#include "engine/rewrite/driver.hpp"
#include "engine/tensor/scalar.hpp"

namespace regraft::engine::verify {
namespace {

constexpr double kToleratedDigits = 16;
constexpr double kToleratedSpreads = 8;
constexpr size_t kNoisyRuns = 12;

/// NaN and the infinities may turn into each other, but not into a number.
double distance(double a, double b) {
  if (std::isfinite(a) && std::isfinite(b)) return std::abs(a - b);
  return std::isfinite(a) == std::isfinite(b) ? 0 : HUGE_VAL;
}

bool is_finite(const Tensor& value) {
  return !is_float(value.type()) || std::ranges::all_of(reals_of(value), [](double x) { return std::isfinite(x); });
}

bool is_all_finite(const Evaluation& evaluation) { return std::ranges::all_of(evaluation.values, is_finite); }

/// One graph before and after its rewrite, on one feed.
class Comparison {
 public:
  Comparison(const Inference& before, const Inference& after, const Feed& feed, const Evaluation& original,
             const Evaluation& rewritten)
      : sides_{{{before, original}, {after, rewritten}}}, feed_(feed) {}

  [[nodiscard]] std::optional<Flaw> flaw_in(size_t output) const {
    const Tensor& a = sides_[0].outcome.outputs[output];
    const Tensor& b = sides_[1].outcome.outputs[output];
    const std::string name = sides_[0].outcome.outputs.size() == 1 ? "the output" : fmt::format("output {}", output);
    if (type_of(a) != type_of(b))
      return Flaw{Flaw::Kind::type, fmt::format("{} was {} and is {}", name, to_text(type_of(a)), to_text(type_of(b)))};
    if (a == b) return std::nullopt;
    if (traits(a.type()).kind == ElementClass::other) return Flaw{Flaw::Kind::elements, name + " differs"};
    const auto index = first_difference(output);
    if (!index || may_have_overflowed()) return std::nullopt;
    const auto text = [&](const Tensor& tensor) {
      return literal_text(element_at(tensor.type(), tensor.bytes().data(), *index), tensor.type());
    };
    return Flaw{Flaw::Kind::elements, fmt::format("element {} of {} was {} and is {}", *index, name, text(a), text(b))};
  }

 private:
  struct Side {
    const Inference& inference;
    const Evaluation& outcome;
  };

  /// The first element that differs by more than rounding explains.
  [[nodiscard]] std::optional<size_t> first_difference(size_t output) const {
    const Tensor& a = sides_[0].outcome.outputs[output];
    const Tensor& b = sides_[1].outcome.outputs[output];
    const std::vector<double> first = reals_of(a);
    const std::vector<double> second = reals_of(b);
    const Bytes first_bytes = a.bytes();
    const Bytes second_bytes = b.bytes();
    std::vector<double> spreads;
    for (size_t index = 0; index < first.size(); ++index) {
      double excess = distance(first[index], second[index]);
      if (is_float(a.type())) {
        // An infinity that the graph itself holds, such as a mask's, is there on purpose.
        if (std::isinf(first[index]) && std::isnan(second[index]) && std::ranges::all_of(feed_, is_finite))
          return index;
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
    std::vector<double> spreads(sides_[0].outcome.outputs[output].count());
    Dice noise(0);
    for (const Side& side : sides_) {
      const std::vector<double> clean = reals_of(side.outcome.outputs[output]);
      for (size_t run = 0; run < kNoisyRuns; ++run) {
        const Evaluation noisy = evaluate(side.inference, feed_, &noise);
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
    const std::vector<Tensor>& rewritten = sides_[1].outcome.values;
    const auto first = std::ranges::find_if_not(rewritten, is_finite);
    if (first != rewritten.end() && first->type() == ElementType::f16 && is_all_finite(sides_[0].outcome)) return false;
    bool has_infinity = false;
    bool has_extreme = false;
    for (const Side& side : sides_) {
      for (const Tensor& value : side.outcome.values) {
        if (!is_float(value.type())) continue;
        const double limit = std::pow(largest_float(value.type()), 0.25);
        for (const double real : reals_of(value)) {
          has_infinity = has_infinity || !std::isfinite(real);
          has_extreme = has_extreme || (std::isnormal(real) && std::max(std::abs(real), 1 / std::abs(real)) > limit);
        }
      }
    }
    return has_infinity && has_extreme;
  }

  std::array<Side, 2> sides_;
  const Feed& feed_;
};

/// `stop` is the error that the rewriting ended with, if any.
void compare(const Inference& before, const Inference& after, const std::string& stop, const Feed& feed, Trial& trial) {
  const Evaluation original = evaluate(before, feed);
  trial.obstacle = original.failure;
  if (!original.failure.empty()) return;
  if (!stop.empty()) {
    trial.flaw = {Flaw::Kind::stops_the_run, stop};
    return;
  }
  const Evaluation rewritten = evaluate(after, feed);
  trial.obstacle = rewritten.failure;
  // Kernels decline NaN and infinity wherever runtimes disagree on them.
  if (rewritten.is_invalid && is_all_finite(original) && is_all_finite(rewritten))
    trial.flaw = {Flaw::Kind::invalid_result, "after the rewrite, " + rewritten.failure};
  if (!rewritten.failure.empty()) return;
  const Comparison comparison(before, after, feed, original, rewritten);
  for (size_t output = 0; output < original.outputs.size() && !trial.flaw; ++output) {
    trial.is_compared = trial.is_compared || original.outputs[output].count() > 0;
    trial.flaw = comparison.flaw_in(output);
  }
}

}  // namespace

Trial try_variant(const Program& program, const PatternBook& book, const Phase& phase, const Sketch& sketch,
                  uint64_t seed) {
  Trial trial;
  try {
    Specimen edited(program, sketch);
    trial.is_valid = true;
    Driver driver(edited.graph, program, book);
    std::string stop;
    try {
      driver.run(phase);
    } catch (const Error& error) {
      stop = error.what();
    }
    trial.has_fired = !stop.empty() || !driver.finish().firings.empty();
    if (!trial.has_fired) return trial;

    const Specimen original(program, sketch);
    Dice dice(seed);
    const bool has_symbols = std::ranges::any_of(sketch.steps, [](const Step& step) {
      return std::ranges::any_of(step.axes, [](const Axis& axis) { return !axis.symbol.empty(); });
    });
    const bool varies_sizes = has_symbols && !dice.one_in(3);
    for (const FeedStyle style : {FeedStyle(), FeedStyle{varies_sizes, !varies_sizes || dice.one_in(3)}}) {
      Feed feed = make_feed(sketch, style, dice);
      compare(original.inference, driver.inference(), stop, feed, trial);
      if (trial.flaw) trial.flaw->feed = std::move(feed);
      if (trial.flaw || (!trial.obstacle.empty() && !has_symbols)) break;
    }
  } catch (const Declined& declined) {
    trial.obstacle = declined.what();
  }
  return trial;
}

}  // namespace regraft::engine::verify
