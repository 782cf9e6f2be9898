#pragma once

#include <xxhash.h>

#include <boost/unordered/unordered_flat_set.hpp>

#include "engine/graph/graph.hpp"

namespace regraft::engine {

/// For a table that is read all over, where most of the time would go to TLB misses.
template <class T>
struct HugePageAllocator : std::allocator<T> {
  using std::allocator<T>::allocator;

  T* allocate(size_t count) {
    T* memory = std::allocator<T>::allocate(count);
    prefer_huge_pages(memory, count * sizeof(T));
    return memory;
  }
};

/// Finds nodes, or values, by name. It holds only their ids, so they must keep their names while they are in it.
template <class IdType>
class NameIndex {
 public:
  explicit NameIndex(const Graph& graph) : entries_(0, {}, {&graph}) {}

  void reserve(size_t count) { entries_.reserve(count); }
  /// False if another has its name.
  bool add(IdType id) { return entries_.insert({hash_of(entries_.key_eq().graph->name_of(id)), id}).second; }
  /// Nothing if none has that name.
  [[nodiscard]] IdType find(std::string_view name) const {
    const auto found = entries_.find(Wanted{hash_of(name), name});
    return found == entries_.end() ? IdType() : found->id;
  }

 private:
  /// With its hash, so that growing the table reads no name.
  struct Entry {
    uint32_t hash;
    IdType id;
  };
  struct Wanted {
    uint32_t hash;
    std::string_view name;
  };
  struct Hash {
    using is_transparent = void;
    size_t operator()(const auto& key) const { return key.hash; }
  };
  struct Equal {
    using is_transparent = void;
    const Graph* graph;

    [[nodiscard]] std::string_view name(Entry entry) const { return graph->name_of(entry.id); }
    static std::string_view name(const Wanted& wanted) { return wanted.name; }
    bool operator()(const auto& a, const auto& b) const { return a.hash == b.hash && name(a) == name(b); }
  };

  static uint32_t hash_of(std::string_view name) { return XXH3_64bits(name.data(), name.size()); }

  boost::unordered_flat_set<Entry, Hash, Equal, HugePageAllocator<Entry>> entries_;
};

/// Gives every live value a name that no other in its root has, and does the same for the nodes that have names.
/// The interface of each root and pinned values keep theirs, and others keep theirs where they can.
void make_names_unique(Graph& graph);

}  // namespace regraft::engine
