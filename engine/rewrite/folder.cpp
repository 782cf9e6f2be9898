#include "engine/rewrite/folder.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>

namespace regraft::engine {

bool Folder::is_known(NodeId node) const {
  const IdRange<ValueId> results = graph_[node].results;
  const auto is_needed = [&](ValueId result) { return graph_.is_needed(result); };
  const auto is_settled = [&](ValueId result) {
    return editor_.inference.known()[result].constant || !is_needed(result);
  };
  return std::ranges::all_of(results, is_settled) && std::ranges::any_of(results, is_needed);
}

Replacement Folder::constants_for(std::span<const NodeId> nodes) {
  editor_.drafts.start_over({});
  Replacement replacement;
  for (const NodeId node : nodes) {
    for (const ValueId result : graph_[node].results) {
      bool is_read_outside = graph_[result].pinned;
      graph_.for_each_user(
          result, [&](NodeId user) { is_read_outside = is_read_outside || !std::ranges::binary_search(nodes, user); });
      if (!is_read_outside) continue;
      replacement.add(result, editor_.drafts.constant(editor_.inference.known()[result].constant, graph_[node].region));
    }
  }
  return replacement;
}

/// `settle` finds what such a node frees. To ask at each node would take the square of a chain's length.
bool Folder::only_extends_waiting(NodeId node) const {
  const std::vector<ValueId> operands = graph_.operands(node);
  const auto waits = [&](ValueId value) { return value && waiting_.contains(graph_[value].producer); };
  const auto is_freed = [&](ValueId value) {
    return value && graph_[value].kind == ValueKind::constant && graph_[value].use_count == 1 &&
           editor_.budget.size_of(value) > kNegligibleGrowth;
  };
  return std::ranges::any_of(operands, waits) && std::ranges::none_of(operands, is_freed);
}

bool Folder::fold(NodeId node) {
  editor_.observer.begin(kFolding);
  if (!is_known(node)) return false;
  Replacement replacement = constants_for({&node, 1});
  const int64_t growth = only_extends_waiting(node)
                             ? editor_.budget.size_of(editor_.drafts.needs_of(replacement.new_values))
                             : editor_.growth_of(replacement);
  if (growth > kNegligibleGrowth) {
    waiting_.insert(node);
    return false;
  }
  const bool is_folded = editor_.replace(std::move(replacement));
  count_ += is_folded ? 1 : 0;
  return is_folded;
}

std::vector<std::vector<NodeId>> Folder::groups() const {
  std::vector<std::vector<NodeId>> found;
  boost::unordered_flat_set<NodeId> grouped;
  boost::unordered_flat_set<ValueId> followed;
  const auto add = [&](NodeId node) {
    if (waiting_.contains(node) && grouped.insert(node).second) found.back().push_back(node);
  };
  const auto follow = [&](ValueId value) {
    if (!value || (!graph_[value].producer && editor_.budget.size_of(value) <= kNegligibleGrowth) ||
        !followed.insert(value).second)
      return;
    add(graph_[value].producer);
    graph_.for_each_user(value, add);
  };
  for (const NodeId first : waiting_) {
    if (grouped.contains(first)) continue;
    std::vector<NodeId>& group = found.emplace_back();
    add(first);
    for (size_t next = 0; next < group.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows.
      const Node& node = graph_[group[next]];
      for (const UseId use : node.operands) follow(graph_[use].value);
      for (const ValueId result : node.results) follow(result);
    }
    std::ranges::sort(group);
  }
  return found;
}

bool Folder::settle() {
  editor_.observer.begin(kFolding);
  std::erase_if(waiting_, [&](NodeId node) { return !graph_[node].alive || !is_known(node); });
  const size_t count_before = count_;
  const auto fold_group = [&](const std::vector<NodeId>& group) {
    if (editor_.replace(constants_for(group))) count_ += group.size();
  };
  std::vector<std::vector<NodeId>> growing;
  int64_t total = std::max<int64_t>(editor_.budget.growth(), 0);
  for (std::vector<NodeId>& group : groups()) {
    const int64_t growth = editor_.growth_of(constants_for(group));
    if (growth <= kNegligibleGrowth) {
      fold_group(group);
    } else if (growth <= editor_.budget.allowance()) {
      total += growth;
      growing.push_back(std::move(group));
    }
  }
  // All or none, because a second run would have a fresh budget for those that were left.
  if (total <= editor_.budget.allowance()) std::ranges::for_each(growing, fold_group);
  return count_ > count_before;
}

}  // namespace regraft::engine
