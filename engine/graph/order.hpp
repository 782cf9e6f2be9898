#pragma once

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

/// The live nodes of a region, each after all that it or its bodies read, and otherwise by `order` and then by age.
/// Throws a CycleError that names a node on a cycle.
std::vector<NodeId> schedule(const Graph& graph, RegionId region);

/// Sets every `order`, and returns all live nodes in that order, sinks included.
std::vector<NodeId> number_nodes(Graph& graph);

/// Zero for a value that no node makes.
uint32_t order_of(const Graph& graph, ValueId value);

/// Whether computing any of `values` takes any of `sources`.
bool depends_on(const Graph& graph, std::span<const ValueId> values, std::span<const ValueId> sources);

/// Moves all that depends on `value` to `order` or later, so that it may read something of that order instead.
void delay_readers(Graph& graph, ValueId value, uint32_t order);

}  // namespace regraft::engine
