#include "engine/rewrite/driver.hpp"

#include <fmt/format.h>

#include <regraft/error.hpp>

#include "engine/graph/names.hpp"
#include "engine/language/effort.hpp"
#include "engine/language/users_natives.hpp"
#include "engine/native/registry.hpp"
#include "engine/rewrite/lifter.hpp"
#include "grammar/diagnostics.hpp"

namespace regraft::engine {
namespace {

constexpr size_t kFiringsForAnyGraph = 1000;
constexpr size_t kFiringsPerNode = 10;
constexpr size_t kRememberedFirings = 256;

std::string describe(const Rule& rule) {
  return fmt::format("{} ({})", rule.name, place_of(*rule.origin.source, rule.origin.span));
}

/// The root's results that its pattern speaks of.
Datum named_results(const Graph& graph, NodeId root, const ResultsPattern& pattern) {
  const IdRange<ValueId> results = graph[root].results;
  if (!pattern.all && pattern.named.size() <= 1) return results[0];
  List named(pattern.all ? results.size() : pattern.named.size());
  std::copy_n(results.begin(), std::min(results.size(), named.size()), named.begin());
  return named;
}

}  // namespace

Driver::Driver(Graph& graph, const Program& program, const PatternBook& book, const InputSizes& sizes,
               Observer& observer)
    : editor_(graph, program, sizes, observer),
      graph_(graph),
      matcher_(book, editor_.inference, editor_.drafts, observer),
      folder_(editor_),
      merger_(editor_),
      has_facts_(!program.facts.empty()),
      firings_left_(kFiringsForAnyGraph + (kFiringsPerNode * graph.node_ids().size())) {}

void Driver::find_sensitive_values() { editor_.sensitivity = Sensitivity(editor_.inference); }

void Driver::run(const Phase& phase) {
  if (phase.automaton.empty() && !phase.folds && !phase.merges) return;
  editor_.reach = phase.automaton.depth() + (has_facts_ && !phase.automaton.empty() ? kDeepestFact : 0);
  // From then on, each edit removes what it leaves unread.
  if ((phase.folds || phase.merges) && std::exchange(has_unread_nodes_, false)) editor_.remove_unread();
  find_sensitive_values();
  editor_.worklist.add_all();
  do {
    for (Worklist::Visit next; editor_.worklist.take(next);) {
      try {
        visit(next, phase);
      } catch (const NativeFailure& failure) {
        failure.throw_at(graph_, next.node);
      }
    }
  } while (phase.folds && folder_.settle());
}

void Driver::lift(std::span<const Upgrade> upgrades) {
  for (const Upgrade& upgrade : upgrades) {
    Lifter lifter(editor_, matcher_, upgrade.opset, upgrade.changed);
    if (!lifter.is_due()) continue;
    // No replacement reaches a node that nothing reads.
    editor_.remove_unread();
    if (!upgrade.rules.automaton.empty()) run(upgrade.rules);
    lifter.lift_the_rest();
    if (&upgrade != &upgrades.back()) continue;
    // A declaration may say more of a node in a later opset.
    editor_.worklist.add_all(true);
    for (Worklist::Visit next; editor_.worklist.take(next);) visit(next, upgrade.rules);
  }
}

inline void Driver::visit(const Worklist::Visit& visit, const Phase& phase) {
  const NodeId id = visit.node;
  const Node& node = graph_[id];
  Worklist& worklist = editor_.worklist;
  if (node.is_sink()) {
    if (const NodeId owner = graph_[node.region].owner; owner && visit.is_stale)
      worklist.add(owner, editor_.reach, true);
    if (phase.merges) merger_.merge(id);
    return;
  }
  editor_.observer.begin(kInferring);
  if (visit.is_stale)
    editor_.inference.infer(id, [&](ValueId result) { worklist.add_readers(result, editor_.reach, true); });
  const bool is_replaced =
      (phase.folds && folder_.fold(id)) || (phase.merges && merger_.merge(id)) || apply_rules(id, phase.automaton);
  if (!node.alive) return;
  if (is_replaced) {
    worklist.add(id, editor_.reach);
  } else if (visit.reach > 0) {
    for (const ValueId result : node.results) worklist.add_readers(result, visit.reach - 1);
  }
}

bool Driver::apply_rules(NodeId node, const Automaton& automaton) {
  if (editor_.inference.declaration(node) == nullptr || graph_[node].results.empty()) return false;
  editor_.observer.begin(kSearching);
  for (const Candidate& candidate : automaton.candidates(editor_.inference, graph_[node].results[0], scratch_)) {
    const int upgrade = candidate.rule->upgrade;
    if (upgrade > 0 && !precedes(graph_[graph_[node].op], upgrade)) continue;
    editor_.observer.begin(candidate.rule->name);
    editor_.drafts.start_over(graph_[node].region, upgrade);
    if (!matcher_.complete(candidate, node, frame_)) continue;
    const std::optional<Refusal> refusal = fire(candidate, node);
    if (!refusal) return true;
    matcher_.disregard();
    editor_.observer.refused(*refusal, frame_);
  }
  return false;
}

inline std::optional<Refusal> Driver::fire(const Candidate& candidate, NodeId root) {
  const auto is_sensitive = [&](ValueId value) { return editor_.sensitivity.contains(value); };
  if (candidate.rule->rounds && is_sensitive(graph_[root].results[0])) return Refusal::rounds;
  Replacement replacement;
  if (!build_replacement(candidate, root, replacement) || !has_same_types(replacement, *candidate.rule, root)) {
    effort().report(*candidate.rule, graph_, root);
    return Refusal::unbuilt;
  }
  if (!candidate.rule->grows && !editor_.budget.affords(editor_.growth_of(replacement))) return Refusal::too_large;
  if (candidate.rule->rounds && std::ranges::any_of(replacement.old_values, is_sensitive)) return Refusal::rounds;
  if (!editor_.replace(replacement, root)) return Refusal::impossible;

  count_firing(*candidate.rule);
  return std::nullopt;
}

inline bool Driver::build_replacement(const Candidate& candidate, NodeId root, Replacement& replacement) {
  const Rule& rule = *candidate.rule;
  Evaluator evaluator = matcher_.evaluator(root);
  const auto replaced = rule.replaced ? evaluator.evaluate(*rule.replaced, frame_)
                                      : named_results(graph_, root, candidate.variant->root->results);
  if (!replaced) return false;
  const std::span<const Datum> old_values = replaced->items();
  const auto built = evaluator.evaluate(rule.replacement, frame_, old_values.size());
  if (!built) return false;
  // In the place of one value, a list of numbers is a constant.
  const auto is_number = [](const Datum& item) { return !is_tensor(item) && !item.is<None>(); };
  const bool is_one_constant =
      old_values.size() == 1 && built->is<List>() && std::ranges::all_of(built->as<List>(), is_number);
  const std::span<const Datum> new_values = is_one_constant ? std::span(&*built, 1) : built->items();
  if (new_values.size() != old_values.size()) return false;

  boost::unordered_flat_set<ValueId> seen;
  for (size_t pair = 0; pair < old_values.size(); ++pair) {
    if (old_values[pair].is<None>()) continue;
    const auto* old_value = old_values[pair].get_if<ValueId>();
    if (old_value == nullptr || !graph_[*old_value].alive || !graph_[*old_value].producer ||
        graph_[*old_value].region != graph_[root].region) {
      return false;
    }
    if (!graph_.is_needed(*old_value) || (old_values.size() > 1 && !seen.insert(*old_value).second)) continue;
    try {
      replacement.add(*old_value,
                      editor_.drafts.value_of(new_values[pair], editor_.inference.known()[*old_value].type.element));
    } catch (const Declined&) {
      return false;
    }
  }
  return true;
}

inline bool Driver::has_same_types(const Replacement& replacement, const Rule& rule, NodeId root) const {
  const Knowledge& known = editor_.inference.known();
  for (size_t pair = 0; pair < replacement.old_values.size(); ++pair) {
    if (known.id_of(replacement.old_values[pair]) == known.id_of(replacement.new_values[pair])) continue;
    const TensorType& before = known[replacement.old_values[pair]].type;
    const TensorType& after = known[replacement.new_values[pair]].type;
    if (!provably_differ(before, after)) continue;
    // A built-in rule comes to this where the model contradicts itself, as a branch that is never taken may.
    if (rule.origin.is_built_in) return false;
    const std::string natives = users_natives_in(rule.arm.lines, rule.replacement);
    throw Error(fmt::format("the rule {}{} is wrong: at {}, it turns {} into {}", describe(rule),
                            natives.empty() ? "" : " or its native " + natives, describe(graph_, root), to_text(before),
                            to_text(after)));
  }
  return true;
}

void Driver::count_firing(const Rule& rule) {
  ++firings_[&rule];
  if (--firings_left_ >= kRememberedFirings) return;
  last_fired_.insert(describe(rule));
  if (firings_left_ == 0)
    throw Error(fmt::format("the rewriting does not end: these rules keep firing: {}", fmt::join(last_fired_, ", ")));
}

Tally Driver::finish() {
  editor_.drafts.start_over({});
  editor_.inference.state_types();
  make_names_unique(graph_);
  graph_.edited = true;
  Tally tally{.folded = folder_.count(), .merged = merger_.count()};
  for (const auto& [rule, count] : firings_) tally.firings[rule->name] += count;
  return tally;
}

}  // namespace regraft::engine
