#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <string>

#include "engine/graph/graph.hpp"

namespace regraft::engine::document {

/// The id that each value has in a file: its name, or `_1`, `_2` and so on where it has none or another value that is
/// in sight has taken it.
class Labels {
 public:
  /// Labels the values of a region, which stay in sight until `leave`.
  void enter(const Graph& graph, RegionId region, std::span<const NodeId> nodes);
  void leave();
  const std::string& operator[](ValueId value);

 private:
  void claim(const Graph& graph, ValueId value);

  IdTable<ValueId, std::string> labels_;
  boost::unordered_flat_set<std::string_view, std::hash<std::string_view>> in_sight_;
  std::vector<std::vector<std::string_view>> scopes_;
  size_t anonymous_count_ = 0;
};

}  // namespace regraft::engine::document
