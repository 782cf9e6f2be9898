#pragma once

#include "engine/author/verify/evaluation.hpp"
#include "engine/match/variant.hpp"

namespace regraft::engine {
struct Phase;
}

namespace regraft::engine::verify {

struct Flaw {
  /// The plainest evidence comes first.
  enum class Kind : uint8_t { elements, type, stops_the_run, invalid_result };

  Kind kind;
  std::string reason;
  Feed feed;
};

struct Trial {
  bool is_valid = false;  ///< As far as it was looked at.
  bool has_fired = false;
  bool is_compared = false;  ///< On a feed for which there are elements to compare.
  std::string obstacle;      ///< Why it was not.
  std::optional<Flaw> flaw;
};

/// Rewrites the sketch, and evaluates it before and after on feeds that the seed decides.
Trial try_variant(const Program& program, const PatternBook& book, const Phase& phase, const Sketch& sketch,
                  uint64_t seed);

}  // namespace regraft::engine::verify
