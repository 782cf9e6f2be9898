#pragma once

#include "engine/infer/declared_node.hpp"

namespace regraft::engine {

class NodeBuilder;

/// What a declaration's formulas say of a node's results, as far as they go. Nothing if the node breaks their
/// conditions. With no count of results, the formulas decide how many there are. `objection`, if given, is set to
/// what is wrong with the node, where a condition or a kernel says so. Only with a `builder` can formulas use
/// operators.
std::optional<std::vector<ValueFacts>> deduce(const Knowledge& known, const DeclaredNode& node,
                                              std::optional<size_t> result_count, std::string* objection = nullptr,
                                              NodeBuilder* builder = nullptr);

/// Forgets a shape of absurd rank, which each reader would pay for.
void limit_rank(TensorType& type);

}  // namespace regraft::engine
