#pragma once

#include <span>

#include "engine/graph/graph.hpp"

namespace regraft::engine {

struct Rule;

/// Bounds the work that rules and declarations do on one graph. docs/limits.md gives the figures.
class Effort {
 public:
  /// Lasts for one try of a rule or of a formula, and gives it its steps. One within another shares those.
  class Try {
   public:
    Try();
    ~Try();
    Try(const Try&) = delete;
    Try& operator=(const Try&) = delete;
  };

  /// Sets the budgets by the graph's size.
  void begin(const Graph& graph);

  /// False once the try is past a limit.
  bool take_steps(size_t count) { return (steps_left_ -= static_cast<int64_t>(count)) >= 0; }
  /// These decline once it is.
  void spend(size_t steps) {
    if (!take_steps(steps)) give_up(nullptr);
  }
  void spend_on_items(const Datum& datum) {
    if (datum.is<List>()) spend_on_list(datum.as<List>(), 1);
  }
  void require_length(size_t length);

  /// Whether the last try went past a limit, so that nothing which it found holds.
  [[nodiscard]] bool is_spent() const { return steps_left_ < 0; }
  /// Then, for a rule of the user's, throws an Error that names it and the node. A built-in one just does not fire.
  void report(const Rule& rule, const Graph& graph, NodeId root) const;

  /// Whether the graph's budget for large tensors covers so many bytes.
  [[nodiscard]] bool can_compute(size_t bytes) const;
  /// Takes them from it, or declines.
  void compute(size_t bytes);
  /// For whoever reads the contents, which runs the recipes among them.
  void compute_recipes(std::span<const Datum> data);
  /// For what a native's result holds beyond its arguments.
  void compute_growth(std::span<const Datum> arguments, const Datum& result);

 private:
  void spend_on_list(const List& items, size_t depth);
  [[noreturn]] void give_up(const char* cause);

  int64_t steps_per_try_ = 0;
  int64_t steps_left_ = 0;
  size_t open_tries_ = 0;
  const char* cause_ = nullptr;  ///< Null for too many steps.
  size_t bytes_left_ = 0;
};

/// This thread's, since a thread works on one graph at a time.
inline Effort& effort() {
  constinit thread_local Effort own;
  return own;
}

inline Effort::Try::Try() {
  if (effort().open_tries_++ > 0) return;
  effort().steps_left_ = effort().steps_per_try_;
  effort().cause_ = nullptr;
}

inline Effort::Try::~Try() { --effort().open_tries_; }

}  // namespace regraft::engine
