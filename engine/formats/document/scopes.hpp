#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <string>
#include <vector>

#include "engine/formats/document/item.hpp"
#include "engine/graph/graph.hpp"

namespace regraft::engine::document {

/// Connects operands to the values that their ids name, wherever in sight those are defined. Throws Mistakes.
class Scopes {
 public:
  explicit Scopes(Graph& graph) : graph_(graph) {}

  /// Gives the value the id as its name, unless that is anonymous.
  void define(ValueId value, const Item& id);
  /// Looks in this region only.
  ValueId find_local(RegionId region, std::string_view id);
  /// `id` must live until `connect_all`.
  void connect_later(NodeId user, size_t position, const Item& id);
  void connect_all();

 private:
  struct Operand {
    NodeId user;
    size_t position;
    const Item* id;
  };
  [[noreturn]] void fail_undefined(const Operand& operand);

  Graph& graph_;
  IdTable<RegionId, boost::unordered_flat_map<std::string_view, ValueId, std::hash<std::string_view>>> ids_;
  std::vector<Operand> operands_;
};

}  // namespace regraft::engine::document
