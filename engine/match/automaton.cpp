#include "engine/match/automaton.hpp"

#include <algorithm>

namespace regraft::engine {

Automaton::Automaton(const PatternBook& book, std::span<const Rule* const> rules) : tests_(book.tests()), states_(1) {
  // Operators come first, nearest first: they are cheap, and tell most.
  const auto rank = [&](const Check* check) {
    const Test& test = tests_[check->test];
    return std::tuple(test.form, tests_[test.path].depth, test.path, check->test);
  };
  std::vector<Pending> pending;
  for (const Rule* rule : rules) {
    for (const Variant& variant : book[*rule]) {
      Pending& added = pending.emplace_back(Pending{static_cast<uint32_t>(all_.size())});
      added.checks.reserve(variant.checks.size());
      for (const Check& check : variant.checks) added.checks.push_back(&check);
      std::ranges::sort(added.checks, std::greater(), rank);
      all_.push_back({rule, &variant});
      depth_ = std::max(depth_, variant.depth);
    }
  }
  std::vector<std::pair<uint32_t, std::span<Pending>>> unbuilt{{0, pending}};
  while (!unbuilt.empty()) {
    const auto [state, arrivals] = unbuilt.back();
    unbuilt.pop_back();
    build(state, arrivals, unbuilt);
  }
}

void Automaton::build(uint32_t state, std::span<Pending> pending,
                      std::vector<std::pair<uint32_t, std::span<Pending>>>& unbuilt) {
  State built;
  const auto finished = std::ranges::partition(pending, [](const Pending& each) { return !each.checks.empty(); });
  for (const Pending& each : finished) built.accepted.push_back(each.candidate);
  pending = pending.first(pending.size() - finished.size());

  const auto next_check = [](const Pending& each) {
    return std::pair(each.checks.back()->test, hash_value(each.checks.back()->expected));
  };
  std::ranges::sort(pending, {}, next_check);
  while (!pending.empty()) {
    const Check& check = *pending.front().checks.back();
    const auto differs = [&](const Pending& each) {
      return each.checks.back()->test != check.test || each.checks.back()->expected != check.expected;
    };
    const std::span followers(pending.begin(), std::ranges::find_if(pending, differs));
    pending = pending.subspan(followers.size());
    for (Pending& follower : followers) follower.checks.pop_back();
    const auto next = static_cast<uint32_t>(states_.size());
    states_.emplace_back();
    unbuilt.emplace_back(next, followers);

    const Test& test = tests_[check.test];
    const Probe probe = probe_of(test);
    auto shared = std::ranges::find(built.switches, probe, &Switch::probe);
    if (shared == built.switches.end()) shared = built.switches.insert(shared, {probe});
    for (const Key key : keys_of(test, check.expected))
      shared->branches.push_back({key, probe.form == Probe::Form::declaration ? nullptr : &check, next});
  }
  for (Switch& each : built.switches) std::ranges::sort(each.branches, {}, &Branch::key);
  states_[state] = std::move(built);
}

inline bool Automaton::holds(const Check& check, const Inference& inference, ValueId subject, Scratch& scratch) const {
  // What a constant holds stays true from run to run.
  const Test& test = tests_[check.test];
  const Knowledge& known = inference.known();
  const Datum found = test.form == Test::Form::holds ? tests_.follow(inference, test.path, subject) : Datum();
  const bool is_lasting = found.is<ValueId>() && known.is_shared(known.id_of(found.as<ValueId>()));
  const uint64_t occasion = is_lasting ? ~uint64_t{known.id_of(found.as<ValueId>()).index()} : scratch.run;
  auto& [asked_on, answer] = scratch.answers[check.test.index()];
  if (std::exchange(asked_on, occasion) != occasion) answer = tests_.answer(inference, check.test, subject);
  return is_expected(answer, check);
}

inline std::span<const Automaton::Branch> Automaton::within(std::span<const Branch> branches, KeyRange keys) {
  if (keys.high < branches.front().key || branches.back().key < keys.low) return {};
  const auto first = std::ranges::lower_bound(branches, keys.low, {}, &Branch::key);
  auto last = first;
  while (last != branches.end() && last->key <= keys.high) ++last;
  return {first, last};
}

std::span<const Candidate> Automaton::candidates(const Inference& inference, ValueId subject, Scratch& scratch) const {
  if (scratch.answers.empty()) scratch.answers.resize(tests_.size());
  scratch.reached.clear();
  scratch.accepted.clear();
  ++scratch.run;
  for (scratch.reached.push_back(0); !scratch.reached.empty();) {
    const State& state = states_[scratch.reached.back()];
    scratch.reached.pop_back();
    for (const uint32_t accepted : state.accepted) scratch.accepted.push_back(accepted);
    for (const auto& [probe, branches] : state.switches) {
      std::span<const Branch> open = branches;
      // One check is asked sooner than it is ruled out.
      if (probe.form == Probe::Form::declaration || (probe.form != Probe::Form::other && branches.size() > 1))
        open = within(open, possible_keys(tests_, inference, probe, subject));
      for (const Branch& branch : open) {
        if (branch.check == nullptr || holds(*branch.check, inference, subject, scratch))
          scratch.reached.push_back(branch.next);
      }
    }
  }
  if (scratch.accepted.size() > 1) std::ranges::sort(scratch.accepted);
  scratch.candidates.clear();
  for (const uint32_t accepted : scratch.accepted) scratch.candidates.push_back(all_[accepted]);
  return scratch.candidates;
}

std::vector<Candidate> Automaton::naive_candidates(const Inference& inference, ValueId subject) const {
  std::vector<Candidate> found;
  std::ranges::copy_if(all_, std::back_inserter(found),
                       [&](const Candidate& each) { return passes(tests_, inference, *each.variant, subject); });
  return found;
}

bool passes(const TestTable& tests, const Inference& inference, const Variant& variant, const Datum& subject) {
  return std::ranges::all_of(variant.checks, [&](const Check& check) {
    return is_expected(tests.answer(inference, check.test, subject), check);
  });
}

}  // namespace regraft::engine
