#pragma once

#include "engine/match/variant.hpp"

namespace regraft::engine {

/// A variant whose structure matches. Its lines have yet to run.
struct Candidate {
  const Rule* rule = nullptr;
  const Variant* variant = nullptr;

  bool operator==(const Candidate&) const = default;
};

/// The checks of many rules, merged into one decision graph. Variants that begin alike share their states, and
/// each state has an edge to where the search goes on when it is done with, so a run is one loop with no stack.
class Automaton {
 public:
  /// What a run writes to. Reusing it saves allocations.
  struct Scratch {
    std::vector<std::pair<uint64_t, Datum>> answers;  ///< By test, each with the run that it is of.
    uint64_t run = 0;
    std::vector<uint32_t> accepted;
    std::vector<Candidate> candidates;
  };

  /// The rules are in the order in which they are tried.
  Automaton(const PatternBook& book, std::span<const Rule* const> rules);

  /// In that order. They last until the scratch is used again.
  std::span<const Candidate> candidates(const Inference& inference, ValueId subject, Scratch& scratch) const;
  /// The same, found by trying one variant at a time.
  [[nodiscard]] std::vector<Candidate> naive_candidates(const Inference& inference, ValueId subject) const;

  [[nodiscard]] std::span<const Candidate> all() const { return all_; }
  [[nodiscard]] bool empty() const { return all_.empty(); }
  /// How many nodes deep any of the rules looks, not counting facts.
  [[nodiscard]] uint32_t depth() const { return depth_; }

 private:
  struct State;
  using StateId = Id<State>;
  struct Branch {
    size_t hash = 0;
    Datum answer;
    StateId next;
  };
  /// It accepts candidates, or else asks a test.
  struct State {
    std::vector<uint32_t> accepted;
    TestId test;
    std::vector<Branch> branches;  ///< By hash.
    StateId otherwise;
  };
  /// A candidate, and the checks that it has left, last first.
  struct Pending {
    uint32_t candidate = 0;
    std::vector<const Check*> checks;
  };

  StateId build(std::vector<Pending> pending, StateId otherwise);

  const TestTable& tests_;
  std::vector<Candidate> all_;
  std::vector<State> states_;
  StateId start_;
  uint32_t depth_ = 0;
};

/// Whether all checks of a variant hold.
bool passes(const TestTable& tests, const Inference& inference, const Variant& variant, const Datum& subject);

}  // namespace regraft::engine
