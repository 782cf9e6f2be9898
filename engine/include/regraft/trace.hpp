#pragma once

#include <functional>
#include <optional>
#include <regraft/error.hpp>
#include <stop_token>
#include <string>
#include <vector>

namespace regraft {

/// A node that a step removes or adds. Names and attributes are spelled as in rules.
struct StepNode {
  std::string op;
  std::vector<std::string> operands;
  std::vector<std::string> attributes;
  std::vector<std::string> results;
};

/// One change to a graph.
struct REGRAFT_API Step {
  size_t number = 0;  ///< From 1.
  std::string cause;  ///< A rule's name, `(fold)` or `(merge)`.
  std::string place;  ///< The node or constant that is replaced.
  std::vector<StepNode> removed;
  std::vector<StepNode> added;
  /// Each value that is replaced, and what takes its place.
  std::vector<std::pair<std::string, std::string>> replaced;

  /// A heading, and a line that begins with `-` or `+` for each node.
  [[nodiscard]] std::string diff() const;
};

struct Progress {
  size_t steps = 0;
  double seconds = 0;
};

class REGRAFT_API Cancelled : public Error {
 public:
  Cancelled() : Error("the run was cancelled") {}
};

/// How a run is followed. What is not asked for costs nothing.
struct Watch {
  std::function<void(const Step&)> on_step;
  std::function<void(const Progress&)> on_progress;  ///< Called about ten times a second.
  std::optional<size_t> stop_after;                  ///< So many steps. `forbid` is then not checked.
  bool profiles = false;                             ///< Fills the report's `seconds` and `examples`.
  std::stop_token cancel;                            ///< Any thread may stop it. The run then throws Cancelled.
};

}  // namespace regraft
