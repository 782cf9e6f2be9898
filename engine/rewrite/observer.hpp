#pragma once

#include "engine/match/match_observer.hpp"

namespace regraft::engine {

struct Needs;
struct Replacement;

// The driver's own activities, spelled as no rule can be.
inline constexpr std::string_view kInferring = "(infer)";
inline constexpr std::string_view kFolding = "(fold)";
inline constexpr std::string_view kMerging = "(merge)";
inline constexpr std::string_view kLifting = "(lift)";
inline constexpr std::string_view kSearching = "(search)";

/// Why a rule that matches does not fire.
enum class Refusal : uint8_t { unbuilt, too_large, rounds, impossible };

/// Follows a driver. This one does nothing.
class Observer : public MatchObserver {
 public:
  static Observer& idle() {
    static Observer observer;
    return observer;
  }

  /// All until the next call is the work of that rule, or of that activity.
  virtual void begin(std::string_view /*cause*/) {}
  virtual void refused(Refusal /*refusal*/, Frame& /*frame*/) {}
  /// The graph is about to change. An exception from here leaves it as it is.
  virtual void replacing(const Replacement& /*replacement*/, const Needs& /*needs*/) {}
  virtual void removing(NodeId /*node*/) {}
  virtual void replaced() {}
};

/// What an observer throws to end a run.
struct Stopped {};

}  // namespace regraft::engine
