#include "engine/author/verify/verifier.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/author/verify/mutator.hpp"
#include "engine/author/verify/sketch_text.hpp"
#include "engine/author/verify/trial.hpp"
#include "engine/native/registry.hpp"
#include "grammar/diagnostics.hpp"

namespace regraft::engine::verify {
namespace {

constexpr size_t kVariantsPerProgress = 128;
constexpr size_t kFewestCompared = 20;
constexpr size_t kMostAddedSteps = 8;
constexpr size_t kShrinkingPatience = 400;
/// Each variant on which a rule never ends takes a thousand firings.
constexpr size_t kShrinkingPatienceAfterStop = 40;

struct Counterexample {
  Sketch sketch;
  Flaw flaw;
  uint64_t seed = 0;
};

class Verifier {
 public:
  Verifier(const Program& program, const PatternBook& book, const Rule& rule, const VerifyOptions& options)
      : program_(program),
        rule_(rule),
        claim_{program,
               book,
               {Automaton(book, std::array{&rule})},
               rule.rounds || rule.upgrade > 0,
               !options.target.empty()},
        dice_(options.seed),
        mutator_(program, rule, dice_),
        result_{std::string(rule.name), syntax::place_of(*rule.origin.source, rule.origin.span)} {}

  Verification run(const VerifyOptions& options) {
    start_from_tests();
    while (!found_ && !tests_.empty() && result_.tried < options.variants) {
      if (++result_.tried % kVariantsPerProgress == 0 && options.on_progress) options.on_progress();
      try {
        examine(mutator_.varied(pick_parent()));
      } catch (const Declined&) {  // NOLINT(bugprone-empty-catch): most variants that are not valid end later.
      }
    }
    if (found_) {
      if (options.shrinks) shrink(*found_);
      result_.verdict = Verdict::refuted;
      result_.reason = found_->flaw.reason;
      result_.counterexample = test_text(found_->sketch, rule_.name, found_->flaw.feed);
    } else if (result_.compared >= kFewestCompared) {
      result_.verdict = Verdict::passed;
    } else {
      result_.reason = why_unverified();
    }
    return result_;
  }

 private:
  void start_from_tests() {
    for (const RuleTest& test : program_.tests) {
      if (test.rule != &rule_ || found_) continue;
      try {
        Sketch whole = sketch_of(program_, test);
        annotate(program_, whole);
        most_steps_ = std::max(most_steps_, whole.steps.size() + kMostAddedSteps);
        ++result_.tried;
        examine(whole, true);
        tests_.push_back(std::move(whole));
      } catch (const Declined& declined) {
        obstacle_ = declined.what();
      } catch (const Error& error) {
        obstacle_ = error.what();
      }
    }
  }

  /// The search walks on from variants on which the rule fired, and from a few near misses.
  const Sketch& pick_parent() {
    if (!near_misses_.empty() && dice_.one_in(8)) return dice_.among(near_misses_);
    return compared_.empty() || dice_.one_in(4) ? dice_.among(tests_) : dice_.among(compared_);
  }

  void examine(Sketch sketch, bool is_test = false) {
    const uint64_t seed = dice_.next();
    Trial trial = try_variant(claim_, sketch, seed, is_test);
    result_.fired += trial.has_fired ? 1 : 0;
    result_.compared += trial.is_compared || trial.flaw ? 1 : 0;
    if (trial.has_fired && !trial.is_compared && obstacle_.empty()) obstacle_ = trial.obstacle;
    if (trial.flaw) {
      found_ = {std::move(sketch), *std::move(trial.flaw), seed};
    } else if (sketch.steps.size() <= most_steps_ &&
               (trial.is_compared ? dice_.one_in(2) : trial.is_valid && !trial.has_fired && dice_.one_in(6))) {
      annotate(program_, sketch);
      (trial.is_compared ? compared_ : near_misses_).push_back(std::move(sketch));
    }
  }

  /// What shrinking makes least: plain evidence counts most, and then a short text.
  [[nodiscard]] std::pair<Flaw::Kind, size_t> cost_of(const Counterexample& example) const {
    constexpr size_t kCostOfOddity = 16;
    constexpr size_t kCostOfConstant = 100;
    size_t cost = test_text(example.sketch, rule_.name, example.flaw.feed).size();
    for (const Step& step : example.sketch.steps) cost += step.numbers ? kCostOfConstant : 0;
    if (example.sketch.opset != program_.newest_opset) cost += kCostOfOddity;
    for (const Tensor& value : example.flaw.feed)
      cost += value.count() + (value.type() == ElementType::f32 ? 0 : kCostOfOddity);
    return {example.flaw.kind, cost};
  }

  void shrink(Counterexample& best) {
    annotate(program_, best.sketch);
    const auto patience = [&] {
      return best.flaw.kind == Flaw::Kind::stops_the_run ? kShrinkingPatienceAfterStop : kShrinkingPatience;
    };
    for (size_t failures = 0; failures < patience(); ++failures) {
      try {
        Counterexample smaller{mutator_.simplified(best.sketch), {}, dice_.one_in(2) ? best.seed : dice_.next()};
        auto flaw = try_variant(claim_, smaller.sketch, smaller.seed).flaw;
        if (!flaw) continue;
        smaller.flaw = *std::move(flaw);
        if (cost_of(smaller) >= cost_of(best)) continue;
        best = std::move(smaller);
        annotate(program_, best.sketch);
        failures = 0;
      } catch (const Declined&) {  // NOLINT(bugprone-empty-catch): it is no smaller counterexample.
      }
    }
  }

  [[nodiscard]] std::string why_unverified() const {
    if (result_.compared == 0 && !obstacle_.empty()) return obstacle_;
    if (tests_.empty()) return "no test names it, so there is no graph to start from";
    if (result_.fired == 0) return "it never fired; add a test in which it does";
    return fmt::format("fewer than {} variants could be compared{}{}", kFewestCompared, obstacle_.empty() ? "" : ": ",
                       obstacle_);
  }

  const Program& program_;
  const Rule& rule_;
  Claim claim_;
  Dice dice_;
  Mutator mutator_;
  std::vector<Sketch> tests_;
  std::vector<Sketch> compared_;
  std::vector<Sketch> near_misses_;
  size_t most_steps_ = 0;
  std::string obstacle_;  ///< The first one, which is the nearest to the tests.
  std::optional<Counterexample> found_;
  Verification result_;
};

}  // namespace

Verification verify_rule(const Program& program, const PatternBook& book, const Rule& rule,
                         const VerifyOptions& options) {
  return Verifier(program, book, rule, options).run(options);
}

}  // namespace regraft::engine::verify
