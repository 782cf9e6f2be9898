#include "engine/graph/order.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <ranges>

namespace regraft::engine {
namespace {

/// Appends what the node and its bodies read.
void append_reads(const Graph& graph, NodeId node, std::vector<ValueId>& reads) {
  for (const UseId use : graph[node].operands) {
    if (graph[use].value) reads.push_back(graph[use].value);
  }
  if (!graph[node].attributes) return;
  for (const RegionId body : graph.bodies(node)) {
    append_reads(graph, graph[body].sink, reads);
    for (const NodeId inner : graph[body].nodes) append_reads(graph, inner, reads);
  }
}

/// The live nodes of a region, by `order` and then by age.
std::vector<NodeId> preferred_order(const Graph& graph, RegionId region) {
  std::vector<NodeId> nodes;
  nodes.reserve(graph[region].nodes.size() + 1);
  std::ranges::copy_if(graph[region].nodes, std::back_inserter(nodes), [&](NodeId node) { return graph[node].alive; });
  sort_mostly_sorted(nodes, [&](NodeId node) { return turn_of(graph, node); });
  return nodes;
}

bool is_topological(const Graph& graph, std::span<const NodeId> preferred) {
  std::vector<ValueId> reads;
  return std::ranges::all_of(preferred, [&](NodeId node) {
    reads.clear();
    append_reads(graph, node, reads);
    return std::ranges::all_of(reads, [&](ValueId value) {
      const Value& read = graph[value];
      return !read.producer || read.region != graph[node].region ||
             turn_of(graph, read.producer) < turn_of(graph, node);
    });
  });
}

void number_region(Graph& graph, RegionId region, std::vector<NodeId>& numbered) {
  std::vector<NodeId> nodes = schedule(graph, region);
  nodes.push_back(graph[region].sink);
  for (const NodeId node : nodes) {
    if (graph[node].attributes) {
      for (const RegionId body : graph.bodies(node)) number_region(graph, body, numbered);
    }
    numbered.push_back(node);
    graph[node].order = static_cast<uint32_t>(numbered.size());
  }
}

}  // namespace

CycleError::CycleError(const Graph& graph, NodeId on_cycle)
    : Error(fmt::format("the graph has a cycle through {}", describe(graph, on_cycle))), node(on_cycle) {}

std::vector<NodeId> schedule(const Graph& graph, RegionId region) {
  std::vector<NodeId> preferred = preferred_order(graph, region);
  if (is_topological(graph, preferred)) return preferred;

  std::vector<NodeId> scheduled;
  boost::unordered_flat_map<NodeId, bool> is_scheduled(preferred.size());  // False while its operands are visited.
  std::vector<std::pair<NodeId, bool>> stack;                              // True once its operands are done.
  std::vector<ValueId> reads;
  for (const NodeId start : preferred) {
    stack.emplace_back(start, false);
    while (!stack.empty()) {
      const auto [node, is_ready] = stack.back();
      stack.pop_back();
      const auto [entry, is_new] = is_scheduled.try_emplace(node, false);
      if (is_ready) {
        entry->second = true;
        scheduled.push_back(node);
      } else if (is_new) {
        stack.emplace_back(node, true);
        reads.clear();
        append_reads(graph, node, reads);
        std::ranges::for_each(reads | std::views::reverse, [&](ValueId value) {
          if (graph[value].producer && graph[value].region == region) stack.emplace_back(graph[value].producer, false);
        });
      } else if (!entry->second) {
        throw CycleError(graph, node);
      }
    }
  }
  return scheduled;
}

std::vector<NodeId> number_nodes(Graph& graph) {
  std::vector<NodeId> numbered;
  numbered.reserve(graph.node_ids().size());
  for (const RegionId root : graph.roots()) number_region(graph, root, numbered);
  return numbered;
}

bool depends_on(const Graph& graph, std::span<const ValueId> values, std::span<const ValueId> sources) {
  uint32_t earliest = std::numeric_limits<uint32_t>::max();
  for (const ValueId source : sources) earliest = std::min(earliest, order_of(graph, source));
  const auto is_too_early = [&](ValueId value) { return order_of(graph, value) < earliest; };
  const boost::unordered_flat_set<ValueId> wanted(sources.begin(), sources.end());
  boost::unordered_flat_set<NodeId> seen;
  std::vector<ValueId> pending(values.begin(), values.end());
  while (!pending.empty()) {
    const ValueId value = pending.back();
    pending.pop_back();
    if (wanted.contains(value)) return true;
    const NodeId producer = graph[value].producer;
    if (producer && !is_too_early(value) && seen.insert(producer).second) append_reads(graph, producer, pending);
  }
  return false;
}

void delay_readers(Graph& graph, ValueId value, uint32_t order) {
  std::vector<NodeId> raised;
  const auto raise = [&](NodeId node) {
    if (!node || graph[node].order >= order) return;
    graph[node].order = order;
    raised.push_back(node);
  };
  graph.for_each_user(value, raise);
  while (!raised.empty()) {
    const Node& node = graph[raised.back()];
    raised.pop_back();
    raise(graph[node.region].owner);
    for (const ValueId result : node.results) graph.for_each_user(result, raise);
  }
}

}  // namespace regraft::engine
