#pragma once

#include "engine/infer/declared_node.hpp"

namespace regraft::engine {

/// What inference found for earlier nodes. Models repeat their layers, so most nodes ask what another has asked: the
/// same operator and attributes, on operands of which the same is known.
class Precedents {
 public:
  using Answer = std::vector<FactsId>;  ///< By result.

  /// Null if there is none. It lasts until the next `add`.
  const Answer* find(const Knowledge& known, NodeId node);
  /// Takes what is known of the node's results as the answer, unless the question or the answer is large.
  void add(const Knowledge& known, NodeId node);

 private:
  static constexpr size_t kMostOperands = 10;
  struct Case {
    std::vector<uint32_t> words;
    Attributes attributes;
    Answer answer;
  };

  /// Sets `words_`, and returns the question's hash. Zero for a node that cannot have a precedent.
  size_t ask(const Knowledge& known, NodeId node);

  boost::unordered_flat_map<size_t, Case> cases_;
  /// The operator, the number of results, and one for each operand.
  std::array<uint32_t, kMostOperands + 2> words_{};
  size_t word_count_ = 0;
};

}  // namespace regraft::engine
