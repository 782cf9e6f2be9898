#include "engine/author/explain.hpp"

#include <fmt/format.h>

#include <ranges>

#include "engine/author/blame.hpp"
#include "engine/author/mismatch.hpp"
#include "engine/author/notation.hpp"
#include "engine/author/pattern_uses.hpp"
#include "engine/author/search.hpp"
#include "engine/language/load.hpp"
#include "engine/rewrite/driver.hpp"

namespace regraft::engine {
namespace {

/// The greater, the nearer a miss.
struct Nearness {
  enum class Stage : uint8_t { nothing, operators, details, lines, readers, replacement };

  Stage stage = Stage::nothing;
  size_t node_count = 0;
  ptrdiff_t progress = 0;

  auto operator<=>(const Nearness&) const = default;
};
using Stage = Nearness::Stage;

struct NearMiss {
  NodeId root;
  Nearness nearness;
  Finding finding;
};

bool asks_for_operator(const Test& test) { return test.form <= Test::Form::is_among; }

class Explainer final : public Observer {
 public:
  Explainer(Graph& graph, const Program& program, const PatternBook& book, const Question& question)
      : graph_(graph),
        tests_(book.tests()),
        rule_(question.rule),
        variants_(book[rule_]),
        automaton_(book, std::array{&rule_}),
        driver_(graph, program, book, question.sizes, *this) {
    driver_.find_sensitive_values();
  }

  /// Nothing if the rule fires there.
  std::optional<NearMiss> miss_at(NodeId root) {
    best_ = {root, {}, {rule_.arm.pattern.span, "this does not match"}};
    if (graph_[root].results.empty()) return best_;
    try {
      driver_.apply_rules(root, automaton_);
    } catch (const Stopped&) {
      return std::nullopt;
    } catch (const Error& error) {
      consider({Stage::replacement}, [&] { return Finding{rule_.replacement.span, error.what()}; });
    }
    const Datum subject = graph_[root].results[0];
    for (const Variant& variant : variants_) missed_structure({variant, subject});
    return best_;
  }

  void missed_structure(const PartialMatch& match) override {
    std::vector<const Check*> failing;
    size_t node_count = match.node_count;
    for (const Check& check : match.variant.checks) {
      if (tests_.answer(inference(), check.test, match.subject) != check.expected) {
        failing.push_back(&check);
      } else if (asks_for_operator(tests_[check.test])) {
        ++node_count;
      }
    }
    if (failing.empty()) return;
    // Beneath a wrong operator, all else fails too.
    const Check& first = *std::ranges::min(failing, {}, [&](const Check* check) {
      return std::pair(!asks_for_operator(tests_[check->test]), tests_[tests_[check->test].path].depth);
    });
    consider(
        {asks_for_operator(tests_[first.test]) ? Stage::operators : Stage::details, node_count, -std::ssize(failing)},
        [&] { return Finding{first.span, mismatch_text(tests_, inference(), first, match.subject)}; });
  }

  void missed_line(const PartialMatch& match, const Line& line, size_t position, Frame& frame) override {
    consider({Stage::lines, match.node_count, static_cast<ptrdiff_t>(position)}, [&] {
      Evaluator evaluator = driver_.evaluator(best_.root);
      return Blame(inference().known(), evaluator, frame, [&](Slot slot) { return provenance(match, slot); })
          .find(line);
    });
  }

  void missed_absorption(NodeId node, std::span<const NodeId> matched) override {
    consider({Stage::readers, matched.size()},
             [&] { return Finding{span_of(node), exposure_text(graph_, node, best_.root, matched)}; });
  }

  void recovered() override { best_.nearness = {}; }

  void refused(Refusal refusal, Frame& frame) override {
    consider({Stage::replacement}, [&]() -> Finding {
      const std::string_view span = rule_.replacement.span;
      if (refusal == Refusal::too_large)
        return {span, "its new constants would pass the size budget, and the rule is not marked `grows`"};
      if (refusal == Refusal::rounds)
        return {rule_.name,
                "the rule `rounds`, and an operator that magnifies rounding, or may make sizes of floats, depends on "
                "this node"};
      if (refusal == Refusal::impossible)
        return {span, "this would change nothing, close a cycle or lose a name that has to stay"};
      Evaluator evaluator = driver_.evaluator(best_.root);
      const std::optional<Datum> built = evaluator.evaluate(rule_.replacement, frame);
      if (!built) return Blame(inference().known(), evaluator, frame).find(rule_.replacement);
      return {span, fmt::format("this is {}, which cannot stand for the results that it replaces",
                                detailed_text(inference().known(), *built))};
    });
  }

  void replacing(const Replacement& /*replacement*/, const Needs& /*needs*/) override { throw Stopped(); }

 private:
  [[nodiscard]] const Inference& inference() const { return driver_.inference(); }

  void consider(Nearness nearness, const std::function<Finding()>& find) {
    if (nearness > best_.nearness) best_ = {best_.root, nearness, find()};
  }

  /// The node whose attribute a variable holds.
  [[nodiscard]] std::string provenance(const PartialMatch& match, Slot slot) const {
    for (const Action& action : std::views::reverse(match.variant.actions)) {
      if (action.line == nullptr && !action.variants && action.target == slot) slot = action.source;
    }
    const auto capture = std::ranges::find(match.variant.captures, slot, &Capture::slot);
    if (capture == match.variant.captures.end() || capture->form != Capture::Form::attribute) return {};
    return " at " + name_of(graph_, tests_.producer(inference(), capture->place.path, match.subject)).text;
  }

  /// Of the part of the pattern that matches the node.
  [[nodiscard]] std::string_view span_of(NodeId node) const {
    const Datum subject = graph_[best_.root].results[0];
    for (const Candidate& candidate : automaton_.naive_candidates(inference(), subject.as<ValueId>())) {
      for (const Check& check : candidate.variant->checks) {
        if (tests_.producer(inference(), tests_[check.test].path, subject) == node) return check.span;
      }
    }
    return rule_.arm.pattern.span;
  }

  const Graph& graph_;
  const TestTable& tests_;
  const Rule& rule_;
  const Variants& variants_;
  Automaton automaton_;
  Driver driver_;
  NearMiss best_;
};

Miss published(const Graph& graph, const Program& program, const Rule& rule, const NearMiss& miss) {
  const Finding& finding = miss.finding;
  Miss made{name_of(graph, miss.root), diagnose(program, finding.span, "miss", finding.message)};
  if (!finding.call.empty())
    made.reason.rendered += '\n' + diagnose(program, finding.call, "note", "in this call").rendered;
  const std::vector<std::string_view> uses = uses_around(rule.arm, finding.call.empty() ? finding.span : finding.call);
  if (uses.size() == 1)
    made.reason.rendered += '\n' + diagnose(program, uses.front(), "note", "in this pattern").rendered;
  return made;
}

}  // namespace

Explanation explain(Graph& graph, const Program& program, const PatternBook& book, const Question& question) {
  Explainer explainer(graph, program, book, question);
  Explanation explanation;
  std::vector<NearMiss> misses;
  for (const NodeId root : question.node ? std::vector{question.node} : possible_roots(graph, book[question.rule])) {
    if (std::optional<NearMiss> miss = explainer.miss_at(root)) {
      misses.push_back(*std::move(miss));
    } else {
      explanation.firings.push_back(name_of(graph, root));
    }
  }
  std::ranges::stable_sort(misses, std::greater(), &NearMiss::nearness);
  explanation.miss_count = misses.size();
  for (const NearMiss& miss : std::span(misses).first(std::min(misses.size(), question.most_misses)))
    explanation.misses.push_back(published(graph, program, question.rule, miss));
  return explanation;
}

}  // namespace regraft::engine
