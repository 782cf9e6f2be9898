#pragma once

#include "engine/language/evaluator.hpp"
#include "engine/match/automaton.hpp"
#include "engine/match/match_observer.hpp"

namespace regraft::engine {

/// How many nodes deep facts look.
inline constexpr uint32_t kDeepestFact = 8;

/// Finishes what the automaton begins: binds a candidate's variables, runs its lines, and sees that nothing else
/// reads what it absorbs. It is for one graph and one thread.
class Matcher final : public FactFinder {
 public:
  Matcher(const PatternBook& book, const Inference& inference, NodeBuilder& builder, MatchObserver& observer)
      : book_(book),
        inference_(inference),
        graph_(inference.known().graph()),
        builder_(builder),
        observer_(&observer) {}

  /// Whether the rule applies. The frame then holds its variables.
  bool complete(const Candidate& candidate, NodeId root, Frame& frame);
  /// Says that the last match led to nothing after all.
  void disregard() { fruitful_gathering_.reset(); }
  /// For the expressions of a rule at that node.
  Evaluator evaluator(NodeId root);

  bool proves(const Fact& fact, ValueId value) override;

 private:
  struct Matched {
    NodeId node;
    bool is_absorbed = false;
  };
  /// What the parts of one match share.
  struct Attempt {
    NodeId root;
    Frame& frame;
  };

  /// The actions that are left when those of an inner match are done. If they fail, its next variant is tried.
  struct Rest {
    std::span<const Action> actions;
    const Rest* outer = nullptr;
  };

  bool match_any(const Variants& variants, const Datum& subject, const Attempt& attempt, const Rest* rest = nullptr);
  void add_nodes(const Variant& variant, const Datum& subject);
  bool run(const Variant& variant, const Datum& subject, const Attempt& attempt, const Rest* rest = nullptr);
  /// For a part of a node.
  [[nodiscard]] Datum captured(const Capture& capture, const Datum& subject) const;
  bool may_gather(const Line& line, ValueId source);
  bool gather(const Action& action, const Attempt& attempt);
  bool match_reader(const Variants& variants, ValueId source, const Datum& reader, const Attempt& attempt);
  /// The first results of the nodes that lie up to `depth` nodes below a value, in graph order.
  [[nodiscard]] List values_below(ValueId source, uint32_t depth, RegionId region) const;
  /// Whether the matched nodes from `first` on are the only readers of those among them that are absorbed.
  bool are_sole_readers(size_t first, RegionId region);

  const PatternBook& book_;
  const Inference& inference_;
  const Graph& graph_;
  NodeBuilder& builder_;
  MatchObserver* observer_;
  std::vector<Matched> matched_;
  std::vector<NodeId> sorted_;
  uint32_t fact_depth_ = 0;
  using GatheringKey = std::tuple<const Line*, ValueId, uint32_t>;  ///< With the value's number of readers.
  std::map<GatheringKey, uint32_t> gatherings_;  ///< How often each was tried since it last led to something.
  std::optional<GatheringKey> last_gathering_;
  std::optional<GatheringKey> fruitful_gathering_;
};

}  // namespace regraft::engine
