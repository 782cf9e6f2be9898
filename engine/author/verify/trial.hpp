#pragma once

#include "engine/author/verify/comparison.hpp"
#include "engine/rewrite/driver.hpp"

namespace regraft::engine::verify {

/// A rule under trial, and what it is held to.
struct Claim {
  const Program& program;
  const PatternBook& book;
  Phase phase;              ///< Of that rule alone.
  bool may_round = false;   ///< An upgrade may, since it cannot be held back.
  bool has_target = false;  ///< It may not bring about what the program forbids.
};

struct Trial {
  bool is_valid = false;  ///< As far as it was looked at.
  bool has_fired = false;
  bool is_compared = false;  ///< On a feed for which there are elements to compare.
  std::string obstacle;      ///< Why it was not, on the first feed.
  std::optional<Flaw> flaw;
};

/// Rewrites the sketch, and evaluates it before and after on feeds that the seed decides. A test's own graph is
/// taken to be valid, and a variant only if it can be evaluated.
Trial try_variant(const Claim& claim, const Sketch& sketch, uint64_t seed, bool is_test = false);

}  // namespace regraft::engine::verify
