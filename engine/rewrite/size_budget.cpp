#include "engine/rewrite/size_budget.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

namespace regraft::engine {
namespace {

constexpr int64_t kSmallestAllowance = 4096;
constexpr int64_t kAllowedShare = 100;

int64_t bytes_of(const Tensor& tensor) { return tensor ? static_cast<int64_t>(tensor.byte_size()) : 0; }

int64_t bytes_of(const Attributes& attributes) {
  int64_t bytes = 0;
  for (const Attribute& attribute : attributes) {
    if (const auto* tensor = attribute.value.get_if<Tensor>()) bytes += bytes_of(*tensor);
    if (const auto* items = attribute.value.get_if<List>())
      bytes += static_cast<int64_t>(items->size() * sizeof(int64_t));
  }
  return bytes;
}

}  // namespace

Unread::Unread(const Graph& graph, std::span<const ValueId> replaced, const Needs& needs) {
  boost::unordered_flat_map<ValueId, int64_t> uses_gained;
  for (const ValueId value : needs.live) ++uses_gained[value];
  const boost::unordered_flat_set<ValueId> gone(replaced.begin(), replaced.end());
  const auto is_unread = [&](ValueId value) {
    return gone.contains(value) || (!graph[value].pinned && graph[value].use_count + uses_gained[value] == 0);
  };

  boost::unordered_flat_set<NodeId> removed;
  std::vector<ValueId> unread(replaced.begin(), replaced.end());
  while (!unread.empty()) {
    const ValueId value = unread.back();
    unread.pop_back();
    if (graph[value].kind == ValueKind::constant) constants.push_back(value);
    const NodeId producer = graph[value].producer;
    if (!producer || removed.contains(producer) || !std::ranges::all_of(graph[producer].results, is_unread)) continue;
    removed.insert(producer);
    nodes.push_back(producer);
    for (const UseId use : graph[producer].operands) {
      const ValueId operand = graph[use].value;
      if (!operand || gone.contains(operand)) continue;
      --uses_gained[operand];
      if (is_unread(operand)) unread.push_back(operand);
    }
  }
}

SizeBudget::SizeBudget(const Graph& graph) : graph_(graph) {
  for (const TensorId data : graph.tensor_ids()) size_ += bytes_of(graph[data]);
  for (const AttributesId attributes : graph.attributes_ids()) size_ += bytes_of(graph[attributes]);
  first_size_ = size_;
}

int64_t SizeBudget::size_of(ValueId constant) const { return bytes_of(graph_.data_of(constant)); }
int64_t SizeBudget::size_of(NodeId node) const { return bytes_of(graph_.attributes_of(node)); }

int64_t SizeBudget::size_of(const Needs& needs) const {
  int64_t bytes = 0;
  for (const ValueId constant : needs.constants) bytes += size_of(constant);
  for (const NodeId node : needs.nodes) bytes += size_of(node);
  return bytes;
}

int64_t SizeBudget::freed_by(std::span<const ValueId> replaced, const Needs& needs) const {
  const Unread unread(graph_, replaced, needs);
  return size_of(Needs{{unread.constants.begin(), unread.constants.end()}, {unread.nodes.begin(), unread.nodes.end()}});
}

int64_t SizeBudget::allowance() const { return std::max(kSmallestAllowance, size_ / kAllowedShare); }

bool SizeBudget::affords(int64_t bytes) const {
  // Every run has a fresh allowance. If that paid for copies of shared weights, each run would make one more.
  return bytes <= kNegligibleGrowth || growth() + bytes <= (bytes <= kSmallestAllowance ? allowance() : 0);
}

}  // namespace regraft::engine
