#include "engine/author/tracer.hpp"

#include <fmt/format.h>

#include "engine/rewrite/editor.hpp"

namespace regraft {

std::string Step::diff() const {
  std::string text = fmt::format("step {}: {} at {}\n", number, cause, place);
  const auto add_lines = [&](char sign, const std::vector<StepNode>& nodes) {
    for (const StepNode& node : nodes)
      text += fmt::format("{} {} = {}\n", sign, engine::tuple_text(node.results), engine::call_text(node));
  };
  add_lines('-', removed);
  add_lines('+', added);
  for (const auto& [old_value, new_value] : replaced) {
    if (old_value != new_value) text += fmt::format("+ {} = {}\n", old_value, new_value);
  }
  return text;
}

namespace engine {
namespace {

constexpr size_t kBeginsPerLookAtClock = 16;
constexpr std::chrono::milliseconds kProgressInterval(100);

double seconds_of(std::chrono::duration<double> duration) { return duration.count(); }

}  // namespace

Observer& Tracer::if_needed() {
  const bool may_stop = watch_.stop_after || watch_.cancel.stop_possible();
  return watch_.on_step || watch_.on_progress || may_stop || watch_.profiles ? *this : idle();
}

void Tracer::finish(Report& report) {
  if (!watch_.profiles) return;
  begin({});
  for (const auto& [cause, time] : times_) report.seconds.emplace(cause, seconds_of(time));
  report.examples = std::move(examples_);
}

void Tracer::begin(std::string_view cause) {
  if (watch_.profiles) {
    const Clock::time_point now = Clock::now();
    times_[cause_] += now - std::exchange(last_begun_, now);
  }
  cause_ = cause;
  if (cause.empty()) return;  // The run is over.
  if (watch_.cancel.stop_requested()) throw Cancelled();
  if (watch_.on_progress && ++begin_count_ % kBeginsPerLookAtClock == 0) tell_progress();
}

void Tracer::tell_progress() {
  const Clock::time_point now = Clock::now();
  if (now - last_told_ < kProgressInterval) return;
  last_told_ = now;
  watch_.on_progress({step_count_, seconds_of(now - started_)});
}

void Tracer::replacing(const Replacement& replacement, const Needs& needs) {
  if (step_count_ == watch_.stop_after) throw Stopped();
  ++step_count_;
  if (!watch_.on_step && (!watch_.profiles || examples_.contains(std::string(cause_)))) return;

  added_.assign(needs.nodes.begin(), needs.nodes.end());
  labels_.clear();
  const auto fix_label = [&](ValueId value, const std::string& label) {
    return labels_.emplace(value, label).first->second;
  };
  const auto own_name = [&](ValueId value) {
    return !graph_[value].name ? label_of(graph_, value) : name_text(graph_.name_of(value));
  };
  const ValueId first = replacement.old_values.front();
  const NodeId root = graph_[first].producer;
  step_ = {step_count_, std::string(cause_), root ? name_of(graph_, root).text : "constant " + own_name(first)};
  for (size_t pair = 0; pair < replacement.old_values.size(); ++pair) {
    const ValueId old_value = replacement.old_values[pair];
    const ValueId new_value = replacement.new_values[pair];
    const std::string old_label = fix_label(old_value, own_name(old_value));
    const bool is_new_result = !graph_[new_value].alive && graph_[new_value].producer;
    step_->replaced.emplace_back(old_label,
                                 fix_label(new_value, is_new_result ? old_label : label_of(graph_, new_value)));
  }
}

void Tracer::removing(NodeId node) {
  if (step_) step_->removed.push_back(node_text(node));
}

void Tracer::replaced() {
  if (!step_) return;
  // Readers go before what they read.
  std::ranges::reverse(step_->removed);
  for (const NodeId node : added_) {
    if (graph_[node].alive) step_->added.push_back(node_text(node));
  }
  if (watch_.on_step) watch_.on_step(*step_);
  if (watch_.profiles) examples_.try_emplace(step_->cause, *step_);
  step_.reset();
}

StepNode Tracer::node_text(NodeId node) const {
  const auto label = [&](ValueId value) {
    return labels_.contains(value) ? labels_.at(value) : label_of(graph_, value);
  };
  return Notation{label}.node(graph_, node);
}

}  // namespace engine
}  // namespace regraft
