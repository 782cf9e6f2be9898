#pragma once

#include "engine/author/verify/evaluation.hpp"

namespace regraft::engine::verify {

struct Flaw {
  /// The plainest evidence comes first.
  enum class Kind : uint8_t { elements, type, rounding, stops_the_run, invalid_result };

  Kind kind;
  std::string reason;
  Feed feed;
};

/// A graph, and what it gave.
struct Side {
  const Inference& inference;
  const Evaluation& outcome;
};

/// The first difference between the outputs of a graph before and after its rewrite, on one feed.
std::optional<Flaw> find_flaw(const Program& program, const Side& before, const Side& after, const Feed& feed,
                              bool may_round);

}  // namespace regraft::engine::verify
