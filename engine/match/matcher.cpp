#include "engine/match/matcher.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>

#include "engine/graph/order.hpp"
#include "engine/language/conversion.hpp"
#include "engine/language/effort.hpp"

namespace regraft::engine {
namespace {

// If each of a value's readers gathered all the others in vain, that would take quadratic time.
constexpr uint32_t kMostFruitlessGatherings = 32;
constexpr size_t kStepsPerVariant = 4;

Datum result_of(const Graph& graph, const Node& node, size_t position) {
  const bool exists = position < node.results.size() && graph[node.results[position]].kind != ValueKind::omitted;
  return exists ? Datum(node.results[position]) : Datum();
}

bool reads_operands(const Expression& expression) {
  return expression.form == Expression::Form::variable || std::ranges::any_of(expression.operands, reads_operands);
}

/// With their defaults, but for those that follow from the operands, which a new node may not have.
List other_attributes(const DeclaredNode& view, const NodePattern& pattern) {
  const Coverage coverage(pattern);
  List pairs;
  for (const Attribute& attribute : view.given()) {
    if (coverage.mentions(*view.declaration().attribute(attribute.name))) continue;
    pairs.emplace_back(List{std::string(attribute.name), attribute.value});
  }
  for (const AttributeDeclaration& declared : view.declaration().attributes) {
    if (declared.twin || !declared.versions.contain(view.version()) || view.given(declared.name) != nullptr ||
        coverage.mentions(declared))
      continue;
    if (Datum value = reads_operands(declared.fallback) ? None() : view.default_of(declared); !value.is<None>())
      pairs.emplace_back(List{std::string(declared.name), std::move(value), std::string("by default")});
  }
  return pairs;
}

}  // namespace

Evaluator Matcher::evaluator(NodeId root) {
  return {inference_.known(), root ? graph_[graph_[root].op].version : 0, this, &builder_};
}

bool Matcher::complete(const Candidate& candidate, NodeId root, Frame& frame) {
  const Variant& variant = *candidate.variant;
  const Datum subject = graph_[root].results[0];
  const RegionId region = graph_[root].region;
  if (fruitful_gathering_) gatherings_.erase(*std::exchange(fruitful_gathering_, {}));
  matched_.clear();
  add_nodes(variant, subject);
  // Unless the match can grow, this is the cheapest way for it to fail.
  const bool can_grow =
      std::ranges::any_of(variant.actions, [](const Action& action) { return action.variants != nullptr; });
  if (!can_grow && !are_sole_readers(0, region)) return false;
  if (frame.size() < candidate.rule->frame_size) frame.resize(candidate.rule->frame_size);
  const Effort::Try one_try;
  const bool is_complete =
      run(variant, subject, {root, frame}) && !effort().is_spent() && (!can_grow || are_sole_readers(0, region));
  if (effort().is_spent()) effort().report(*candidate.rule, graph_, root);
  if (is_complete) fruitful_gathering_ = last_gathering_;
  last_gathering_.reset();
  return is_complete;
}

bool Matcher::proves(const Fact& fact, ValueId value) {
  if (fact_depth_ >= kDeepestFact) return false;
  Frame frame(fact.frame_size);
  const size_t outer_count = matched_.size();
  MatchObserver deaf;
  MatchObserver* const outer_observer = std::exchange(observer_, &deaf);
  ++fact_depth_;
  const bool holds = match_any(book_[fact], value, {graph_[value].producer, frame});
  --fact_depth_;
  observer_ = outer_observer;
  matched_.resize(outer_count);
  return holds;
}

bool Matcher::match_any(const Variants& variants, const Datum& subject, const Attempt& attempt, const Rest* rest) {
  const size_t outer_count = matched_.size();
  for (const Variant& variant : variants) {
    if (!effort().take_steps(kStepsPerVariant)) return false;
    if (!passes(book_.tests(), inference_, variant, subject)) {
      observer_->missed_structure({variant, subject, outer_count});
      continue;
    }
    add_nodes(variant, subject);
    if (run(variant, subject, attempt, rest)) return true;
    matched_.resize(outer_count);
  }
  return false;
}

void Matcher::add_nodes(const Variant& variant, const Datum& subject) {
  for (const Place& place : variant.nodes) {
    matched_.push_back({book_.tests().producer(inference_, place.path, subject), !place.is_shared && !place.is_root});
  }
}

bool Matcher::run(const Variant& variant, const Datum& subject, const Attempt& attempt, const Rest* rest) {
  for (const Capture& capture : variant.captures) {
    if (capture.form != Capture::Form::by_action)
      attempt.frame[capture.slot] = capture.form == Capture::Form::value
                                        ? book_.tests().follow(inference_, capture.place.path, subject)
                                        : captured(capture, subject);
  }
  const Rest all{variant.actions, rest};
  for (const Rest* part = &all; part != nullptr; part = part->outer) {
    for (size_t done = 0; const Action& action : part->actions) {
      ++done;
      if (action.line != nullptr && action.variants) {
        if (!gather(action, attempt)) return false;
        observer_->recovered();
      } else if (action.line != nullptr) {
        if (evaluator(attempt.root).run(*action.line, attempt.frame) == true) continue;
        observer_->missed_line({variant, subject, matched_.size()}, *action.line, done, attempt.frame);
        return false;
      } else if (action.variants) {
        const Rest after{part->actions.subspan(done), part->outer};
        return match_any(*action.variants, Datum(attempt.frame[action.source]), attempt, &after);
      } else {
        attempt.frame[action.target] = attempt.frame[action.source];
      }
    }
  }
  return true;
}

Datum Matcher::captured(const Capture& capture, const Datum& subject) const {
  const DeclaredNode view = inference_.view(book_.tests().producer(inference_, capture.place.path, subject));
  switch (capture.form) {
    case Capture::Form::operands_from: return view.operands_from(capture.position);
    case Capture::Form::attribute: return view.attribute(capture.pattern->attributes[capture.position].name);
    case Capture::Form::other_attributes: return other_attributes(view, *capture.pattern);
    case Capture::Form::result: return result_of(graph_, view.node(), capture.position);
    default: break;
  }
  List results(view.node().results.size());
  for (size_t position = 0; position < results.size(); ++position)
    results[position] = result_of(graph_, view.node(), position);
  return results;
}

bool Matcher::may_gather(const Line& line, ValueId source) {
  const uint32_t readers = graph_[source].use_count;
  if (readers <= kMostFruitlessGatherings) return true;
  last_gathering_ = {&line, source, readers};
  return ++gatherings_[*last_gathering_] <= kMostFruitlessGatherings;
}

bool Matcher::gather(const Action& action, const Attempt& attempt) {
  const Gathering& gathering = *action.line->gathering;
  const Variants& variants = *action.variants;
  const bool is_of_readers = action.line->form == Line::Form::each_reader;
  const Datum source = evaluator(attempt.root).evaluate(action.line->value, attempt.frame).value_or(None());
  if (is_of_readers && (!source.is<ValueId>() || !attempt.root || !may_gather(*action.line, source.as<ValueId>())))
    return false;
  const uint32_t depth = std::ranges::max_element(variants, {}, &Variant::depth)->depth;
  const Datum subjects =
      is_of_readers ? values_below(source.as<ValueId>(), depth, graph_[attempt.root].region) : source;

  std::vector<std::pair<int64_t, List>> rows;
  for (const Datum& subject : subjects.as<List>()) {
    if (is_of_readers ? !match_reader(variants, source.as<ValueId>(), subject, attempt)
                      : !match_any(variants, subject, attempt)) {
      if (is_of_readers) continue;
      return false;
    }
    observer_->recovered();
    const auto key =
        gathering.key ? evaluator(attempt.root).evaluate(*gathering.key, attempt.frame) : Datum(int64_t{0});
    if (!key || !key->is<int64_t>()) return false;
    List& row = rows.emplace_back(key->as<int64_t>(), List()).second;
    for (const Slot slot : gathering.collected) row.push_back(attempt.frame[slot]);
  }
  std::ranges::stable_sort(rows, {}, [](const auto& row) { return row.first; });
  for (size_t column = 0; column < gathering.collected.size(); ++column) {
    List items;
    items.reserve(rows.size());
    for (auto& [key, row] : rows) items.push_back(std::move(row[column]));
    attempt.frame[gathering.collected[column]] = std::move(items);
  }
  return true;
}

bool Matcher::match_reader(const Variants& variants, ValueId source, const Datum& reader, const Attempt& attempt) {
  const size_t first = matched_.size();
  const auto reads_source = [&](const Matched& each) {
    return std::ranges::any_of(graph_[each.node].operands, [&](UseId use) { return graph_[use].value == source; });
  };
  if (match_any(variants, reader, attempt) && std::ranges::any_of(std::span(matched_).subspan(first), reads_source) &&
      are_sole_readers(first, graph_[attempt.root].region)) {
    return true;
  }
  matched_.resize(first);
  return false;
}

List Matcher::values_below(ValueId source, uint32_t depth, RegionId region) const {
  std::vector<NodeId> found;
  boost::unordered_flat_set<NodeId> seen;
  const auto add = [&](NodeId user) {
    const bool can_match = inference_.declaration(user) != nullptr && !graph_[user].results.empty();
    if (can_match && graph_[user].region == region && seen.insert(user).second) found.push_back(user);
  };
  graph_.for_each_user(source, add);
  for (size_t next = 0; depth > 1; --depth) {
    for (const size_t end = found.size(); next < end; ++next) {
      for (const ValueId result : graph_[found[next]].results) graph_.for_each_user(result, add);
    }
  }
  std::ranges::sort(found, {}, [&](NodeId node) { return turn_of(graph_, node); });
  List values;
  values.reserve(found.size());
  for (const NodeId node : found) values.emplace_back(graph_[node].results[0]);
  return values;
}

bool Matcher::are_sole_readers(size_t first, RegionId region) {
  const std::span<const Matched> nodes = std::span(matched_).subspan(first);
  if (std::ranges::none_of(nodes, &Matched::is_absorbed)) return true;
  sorted_.clear();
  for (const Matched& each : nodes) sorted_.push_back(each.node);
  std::ranges::sort(sorted_);
  const auto is_read_within = [&](ValueId value) {
    UseId use = graph_[value].first_use;
    while (use && std::ranges::binary_search(sorted_, graph_[use].user)) use = graph_[use].next;
    return !use && !graph_[value].pinned;
  };
  const auto exposed = std::ranges::find_if_not(nodes, [&](const Matched& each) {
    const Node& node = graph_[each.node];
    return !each.is_absorbed || (node.region == region && std::ranges::all_of(node.results, is_read_within));
  });
  if (exposed != nodes.end()) observer_->missed_absorption(exposed->node, sorted_);
  return exposed == nodes.end();
}

}  // namespace regraft::engine
