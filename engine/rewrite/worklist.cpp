#include "engine/rewrite/worklist.hpp"

namespace regraft::engine {

void Worklist::add_all(bool is_stale) {
  swept_.reserve(graph_.node_ids().size());
  const auto sweep = [&](NodeId node) {
    if (graph_[node].alive && mark(node, 0, is_stale)) swept_.push_back(turn_of(graph_, node));
  };
  for (const RegionId region : graph_.region_ids()) {
    std::ranges::for_each(graph_[region].nodes, sweep);
    sweep(graph_[region].sink);
  }
  sort_mostly_sorted(swept_);
}

bool Worklist::take(Visit& next) {
  while (next_swept_ < swept_.size() || !added_.empty()) {
    uint64_t turn = 0;
    if (next_swept_ < swept_.size() && (added_.empty() || Turn(sweep_, swept_[next_swept_]) < added_.top())) {
      turn = swept_[next_swept_++];
    } else {
      std::tie(sweep_, turn) = added_.top();
      added_.pop();
    }
    order_ = turn >> 32U;
    const NodeId node(static_cast<uint32_t>(turn));
    const Mark mark = std::exchange(marks_[node.index()], {});
    next = {node, mark.reach, mark.is_stale};
    if (graph_[node].alive) return true;
  }
  swept_ = std::vector<uint64_t>();
  next_swept_ = order_ = 0;
  return false;
}

}  // namespace regraft::engine
