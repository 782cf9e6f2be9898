#pragma once

#include "engine/rewrite/drafts.hpp"

namespace regraft::engine {

/// Growth of up to this many bytes is not counted against a rewrite. The node that goes takes about as many.
inline constexpr int64_t kNegligibleGrowth = 128;

/// What loses its last reader if some values are replaced by what has those needs, and so on upward.
struct Unread {
  std::vector<ValueId> constants;
  std::vector<NodeId> nodes;

  Unread(const Graph& graph, std::span<const ValueId> replaced, const Needs& needs);
};

/// Keeps count of the bytes in a graph's constants and attributes, and says how many may be added.
class SizeBudget {
 public:
  explicit SizeBudget(const Graph& graph);

  [[nodiscard]] int64_t size_of(ValueId constant) const;
  [[nodiscard]] int64_t size_of(NodeId node) const;
  [[nodiscard]] int64_t size_of(const Needs& needs) const;
  /// The bytes that go if the values are replaced by what has those needs.
  [[nodiscard]] int64_t freed_by(std::span<const ValueId> replaced, const Needs& needs) const;

  void record(int64_t bytes) { size_ += bytes; }
  [[nodiscard]] int64_t growth() const { return size_ - first_size_; }
  /// How far the graph may grow in all.
  [[nodiscard]] int64_t allowance() const;
  /// Whether one rule may add that many bytes.
  [[nodiscard]] bool affords(int64_t bytes) const;

 private:
  const Graph& graph_;
  int64_t size_ = 0;
  int64_t first_size_ = 0;
};

}  // namespace regraft::engine
