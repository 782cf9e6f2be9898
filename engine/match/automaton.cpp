#include "engine/match/automaton.hpp"

#include <algorithm>
#include <map>

namespace regraft::engine {

Automaton::Automaton(const PatternBook& book, std::span<const Rule* const> rules) : tests_(book.tests()) {
  // Operators come first, nearest first: they are cheap, and tell most.
  const auto rank = [&](const Check* check) {
    const Test& test = tests_[check->test];
    return std::tuple(std::max(test.form, Test::Form::is_among), tests_[test.path].depth, test.path, check->test);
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
  start_ = build(std::move(pending), {});
}

Automaton::StateId Automaton::build(std::vector<Pending> pending, StateId otherwise) {
  const auto add = [&](State state) {
    states_.push_back(std::move(state));
    return StateId(states_.size() - 1);
  };
  const auto next_check = [](const Pending& each) {
    return each.checks.empty() ? std::pair(TestId(), size_t{0})
                               : std::pair(each.checks.back()->test, hash_value(each.checks.back()->expected));
  };
  std::ranges::sort(pending, {}, next_check);

  while (!pending.empty()) {
    State state{.test = next_check(pending.back()).first, .otherwise = otherwise};
    while (!pending.empty() && next_check(pending.back()).first == state.test) {
      if (!state.test) {
        state.accepted.push_back(pending.back().candidate);
        pending.pop_back();
        continue;
      }
      const auto key = next_check(pending.back());
      const Datum answer = pending.back().checks.back()->expected;
      const auto same_hash = std::ranges::lower_bound(pending, key, {}, next_check);
      const auto same = std::partition(same_hash, pending.end(),
                                       [&](const Pending& each) { return each.checks.back()->expected != answer; });
      std::vector<Pending> followers(std::make_move_iterator(same), std::make_move_iterator(pending.end()));
      pending.erase(same, pending.end());
      for (Pending& follower : followers) follower.checks.pop_back();
      state.branches.push_back({key.second, answer, build(std::move(followers), otherwise)});
    }
    std::ranges::reverse(state.branches);
    otherwise = add(std::move(state));
  }
  return otherwise;
}

std::span<const Candidate> Automaton::candidates(const Inference& inference, ValueId subject, Scratch& scratch) const {
  const Datum root = subject;
  scratch.answers.resize(tests_.size());
  scratch.accepted.clear();
  ++scratch.run;
  for (StateId id = start_; id;) {
    const State& state = states_[id.index()];
    id = state.otherwise;
    if (!state.test) {
      scratch.accepted.insert(scratch.accepted.end(), state.accepted.begin(), state.accepted.end());
      continue;
    }
    auto& [run, answer] = scratch.answers[state.test.index()];
    if (std::exchange(run, scratch.run) != scratch.run) answer = tests_.answer(inference, state.test, root);
    for (const Branch& branch : std::ranges::equal_range(state.branches, hash_value(answer), {}, &Branch::hash)) {
      if (branch.answer == answer) id = branch.next;
    }
  }
  std::ranges::sort(scratch.accepted);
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
    return tests.answer(inference, check.test, subject) == check.expected;
  });
}

}  // namespace regraft::engine
