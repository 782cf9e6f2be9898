#pragma once

#include <chrono>

#include "engine/author/notation.hpp"
#include "engine/rewrite/observer.hpp"

namespace regraft::engine {

/// Does what a Watch asks for.
class Tracer final : public Observer {
 public:
  Tracer(const Graph& graph, const Watch& watch) : graph_(graph), watch_(watch) {}

  /// This one, unless nothing is asked for.
  Observer& if_needed();
  /// Adds the times and the examples.
  void finish(Report& report);

  void begin(std::string_view cause) override;
  void replacing(const Replacement& replacement, const Needs& needs) override;
  void removing(NodeId node) override;
  void replaced() override;

 private:
  using Clock = std::chrono::steady_clock;

  void tell_progress();
  [[nodiscard]] StepNode node_text(NodeId node) const;

  const Graph& graph_;
  const Watch& watch_;
  std::string_view cause_ = kInferring;
  size_t step_count_ = 0;
  size_t begin_count_ = 0;
  Clock::time_point started_ = Clock::now();
  Clock::time_point last_begun_ = started_;
  Clock::time_point last_told_ = started_;
  std::map<std::string_view, Clock::duration> times_;
  std::map<std::string, Step> examples_;

  // Of the step in progress, if anyone is to see it.
  std::optional<Step> step_;
  std::vector<NodeId> added_;
  std::map<ValueId, std::string> labels_;  ///< The step itself moves names, so these are fixed before it.
};

}  // namespace regraft::engine
