#pragma once

#include <algorithm>
#include <functional>
#include <regraft/error.hpp>
#include <span>
#include <vector>

#include "engine/graph/graph.hpp"

// Once `number_nodes` has run, a node's `order` is never below that of a node whose result it reads, nor below that
// of a node in its bodies. Ties are allowed, so that a replacement can take the place of what it replaces.
namespace regraft::engine {

struct CycleError : Error {
  CycleError(const Graph& graph, NodeId on_cycle);
  NodeId node;
};

/// Ranks nodes by `order`, and then by age.
inline uint64_t turn_of(const Graph& graph, NodeId node) { return (uint64_t{graph[node].order} << 32U) | node.index(); }

/// For nodes or their turns. Those that were read mostly are in order, and those that rules built follow them.
template <class Item, class Rank = std::identity>
void sort_mostly_sorted(std::vector<Item>& items, const Rank& rank = {}) {
  const auto rest = std::ranges::is_sorted_until(items, {}, rank);
  std::ranges::sort(rest, items.end(), {}, rank);
  std::ranges::inplace_merge(items, rest, {}, rank);
}

/// The live nodes of a region, each after all that it or its bodies read, and otherwise by `order` and then by age.
/// Throws a CycleError that names a node on a cycle.
std::vector<NodeId> schedule(const Graph& graph, RegionId region);

/// Sets every `order`, and visits each live node but the sinks as it does so.
void number_nodes(Graph& graph, const std::function<void(NodeId)>& visit);

/// Zero for a value that no node makes.
inline uint32_t order_of(const Graph& graph, ValueId value) {
  return graph[value].producer ? graph[graph[value].producer].order : 0;
}

/// Whether computing any of `values` takes any of `sources`.
bool depends_on(const Graph& graph, std::span<const ValueId> values, std::span<const ValueId> sources);

/// Moves all that depends on `value` to `order` or later, so that it may read something of that order instead.
void delay_readers(Graph& graph, ValueId value, uint32_t order);

}  // namespace regraft::engine
