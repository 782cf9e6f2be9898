#pragma once

#include "engine/match/variant.hpp"

namespace regraft::engine {

/// A variant whose structure matches. Its lines have yet to run.
struct Candidate {
  const Rule* rule = nullptr;
  const Variant* variant = nullptr;

  bool operator==(const Candidate&) const = default;
};

/// The checks of many rules, merged into one tree. Variants that begin alike share their states. Checks that differ
/// only in what they expect share a switch, so a run costs what matches and hardly anything for what does not.
class Automaton {
 public:
  /// What a run writes to, for one Inference. Reusing it saves allocations.
  struct Scratch {
    std::vector<std::pair<uint64_t, Datum>> answers;  ///< By test, each with the run or the facts that it is of.
    uint64_t run = 0;
    std::vector<uint32_t> reached;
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
  struct Branch {
    Key key = 0;
    const Check* check = nullptr;  ///< Null where the key says it all.
    uint32_t next = 0;
  };
  struct Switch {
    Probe probe;
    std::vector<Branch> branches;  ///< By key.
  };
  struct State {
    std::vector<uint32_t> accepted;
    std::vector<Switch> switches;
  };
  /// A candidate, and the checks that it has left, last first.
  struct Pending {
    uint32_t candidate = 0;
    std::vector<const Check*> checks;
  };

  /// Gives a state what these, which all reach it, do next. Each state that it adds is appended to `unbuilt`.
  void build(uint32_t state, std::span<Pending> pending, std::vector<std::pair<uint32_t, std::span<Pending>>>& unbuilt);
  static std::span<const Branch> within(std::span<const Branch> branches, KeyRange keys);
  bool holds(const Check& check, const Inference& inference, ValueId subject, Scratch& scratch) const;

  const TestTable& tests_;
  std::vector<Candidate> all_;
  std::vector<State> states_;  ///< The start comes first.
  uint32_t depth_ = 0;
};

/// Whether all checks of a variant hold.
bool passes(const TestTable& tests, const Inference& inference, const Variant& variant, const Datum& subject);

}  // namespace regraft::engine
