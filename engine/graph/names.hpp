#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include "engine/graph/graph.hpp"

namespace regraft::engine {

/// Finds nodes, or values, by name. It holds only their ids, so they must keep their names while they are in it.
template <class IdType>
class NameIndex {
 public:
  explicit NameIndex(const Graph& graph) : ids_(0, ByName{&graph}, ByName{&graph}) {}

  void reserve(size_t count) { ids_.reserve(count); }
  /// False if another has its name.
  bool add(IdType id) { return ids_.insert(id).second; }
  /// Nothing if none has that name.
  [[nodiscard]] IdType find(std::string_view name) const {
    const auto found = ids_.find(name);
    return found == ids_.end() ? IdType() : *found;
  }

 private:
  struct ByName {
    using is_transparent = void;
    using is_avalanching = void;
    const Graph* graph;

    [[nodiscard]] std::string_view text(IdType id) const { return graph->name_of(id); }
    static std::string_view text(std::string_view name) { return name; }
    size_t operator()(const auto& key) const { return std::hash<std::string_view>()(text(key)); }
    bool operator()(const auto& a, const auto& b) const { return text(a) == text(b); }
  };

  boost::unordered_flat_set<IdType, ByName, ByName> ids_;
};

/// Gives every live value a name that no other in its root has, and does the same for the nodes that have names.
/// The interface of each root and pinned values keep theirs, and others keep theirs where they can.
void make_names_unique(Graph& graph);

}  // namespace regraft::engine
