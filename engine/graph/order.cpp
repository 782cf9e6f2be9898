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

/// Whether all nodes of its region that the node or its bodies read pass the test.
bool all_producers(const Graph& graph, NodeId node, const auto& test) {
  const Node& own = graph[node];
  const auto passes = [&](ValueId id) {
    const Value& read = graph[id];
    return !read.producer || read.region != own.region || test(read.producer);
  };
  if (graph.bodies(node).empty())
    return std::ranges::all_of(own.operands, [&](UseId use) { return !graph[use].value || passes(graph[use].value); });
  std::vector<ValueId> reads;
  append_reads(graph, node, reads);
  return std::ranges::all_of(reads, passes);
}

bool is_topological(const Graph& graph, std::span<const NodeId> preferred) {
  return std::ranges::all_of(preferred, [&](NodeId node) {
    return all_producers(graph, node, [&](NodeId producer) { return turn_of(graph, producer) < turn_of(graph, node); });
  });
}

class Numbering {
 public:
  Numbering(Graph& graph, const std::function<void(NodeId)>& visit) : graph_(graph), visit_(visit) {}

  void number_region(RegionId region) {
    const NodeId sink = graph_[region].sink;
    if (graph_[sink].order > 0) {
      for (const NodeId node : schedule(graph_, region)) number(node);
    } else if (!number_as_listed(region)) {
      for (const NodeId node : schedule(graph_, region)) {
        if (graph_[node].order == 0) number(node);
      }
    }
    number(sink);
  }

 private:
  /// For a region that has no numbers yet. Nearly all files list their nodes in order, which then takes one pass.
  bool number_as_listed(RegionId region) {
    return std::ranges::all_of(graph_[region].nodes, [&](NodeId node) {
      if (!graph_[node].alive) return true;
      const bool is_ready = all_producers(graph_, node, [&](NodeId producer) { return graph_[producer].order > 0; });
      if (is_ready) number(node);
      return is_ready;
    });
  }

  void number(NodeId node) {
    for (const RegionId body : graph_.bodies(node)) number_region(body);
    graph_[node].order = ++count_;
    if (!graph_[node].is_sink()) visit_(node);
  }

  Graph& graph_;
  const std::function<void(NodeId)>& visit_;
  uint32_t count_ = 0;
};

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

void number_nodes(Graph& graph, const std::function<void(NodeId)>& visit) {
  Numbering numbering(graph, visit);
  for (const RegionId root : graph.roots()) numbering.number_region(root);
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
