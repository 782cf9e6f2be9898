#include "engine/author/verify/trial.hpp"

#include <algorithm>
#include <regraft/error.hpp>

#include "engine/author/search.hpp"
#include "engine/native/registry.hpp"

namespace regraft::engine::verify {
namespace {

/// Empty if the target takes the graph.
std::string complaint_about(const Claim& claim, Graph& graph) try {
  if (claim.has_target) check_forbidden(graph, claim.program, claim.book, {});
  return {};
} catch (const Error& error) {
  return error.what();
}

/// Returns what kept the two from being evaluated, if anything. `standing` holds on every feed that the original takes.
std::string compare(const Claim& claim, const Inference& before, const Inference& after,
                    const std::optional<Flaw>& standing, const Feed& feed, Trial& trial) {
  const Evaluation original = evaluate(claim.program, before, feed);
  if (!original.failure.empty()) return original.failure;
  trial.flaw = standing;
  if (standing) return {};
  const Evaluation rewritten = evaluate(claim.program, after, feed);
  // Kernels decline NaN and infinity wherever runtimes disagree on them.
  if (rewritten.is_invalid && are_finite(original.values) && are_finite(rewritten.values))
    trial.flaw = {Flaw::Kind::invalid_result, "after the rewrite, " + rewritten.failure};
  if (!rewritten.failure.empty()) return rewritten.failure;
  trial.is_compared = trial.is_compared || std::ranges::any_of(original.outputs, &Tensor::count);
  trial.flaw = find_flaw(claim.program, {before, original}, {after, rewritten}, feed, claim.may_round);
  return {};
}

}  // namespace

Trial try_variant(const Claim& claim, const Sketch& sketch, uint64_t seed, bool is_test) {
  Trial trial;
  try {
    Specimen edited(claim.program, sketch);
    trial.is_valid = true;
    Driver driver(edited.graph, claim.program, claim.book);
    std::optional<Flaw> standing;
    try {
      driver.run(claim.phase);
    } catch (const Error& error) {
      standing = {Flaw::Kind::stops_the_run, error.what()};
    }
    trial.has_fired = standing || !driver.finish().firings.empty();
    if (!trial.has_fired) return trial;

    Specimen original(claim.program, sketch);
    const std::string complaint = standing ? "" : complaint_about(claim, edited.graph);
    if (!complaint.empty() && complaint_about(claim, original.graph).empty())
      standing = {Flaw::Kind::invalid_result, "after the rewrite, " + complaint};
    Dice dice(seed);
    const bool has_symbols = std::ranges::any_of(sketch.steps, [](const Step& step) {
      return std::ranges::any_of(step.axes, [](const Axis& axis) { return !axis.symbol.empty(); });
    });
    const bool varies_sizes = has_symbols && !dice.one_in(3);
    for (const FeedStyle style : {FeedStyle(), FeedStyle{varies_sizes, !varies_sizes || dice.one_in(3)}}) {
      Feed feed = make_feed(sketch, style, dice);
      const std::string obstacle = compare(claim, original.inference, driver.inference(), standing, feed, trial);
      if (trial.obstacle.empty()) trial.obstacle = obstacle;
      if (is_test && standing) trial.flaw = standing;
      if (trial.flaw) trial.flaw->feed = std::move(feed);
      if (trial.flaw || (!obstacle.empty() && !has_symbols)) break;
    }
  } catch (const Declined& declined) {
    if (trial.obstacle.empty()) trial.obstacle = declined.what();
  }
  return trial;
}

}  // namespace regraft::engine::verify
