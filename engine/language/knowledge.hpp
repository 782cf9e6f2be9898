#pragma once

#include "engine/graph/graph.hpp"

namespace regraft::engine {

/// What is known of a value before the model runs.
struct ValueFacts {
  TensorType type;
  Tensor constant;
  Datum elements;  ///< A list, for a small tensor that is no constant but has elements that are known.
};

/// Whether rules see it as a tensor: a value of the graph, or contents that are not in one.
inline bool is_tensor(const Datum& datum) { return datum.is<ValueId>() || datum.is<Tensor>(); }

/// The facts about a graph's values, as rules see them.
class Knowledge {
 public:
  explicit Knowledge(const Graph& graph) : graph_(graph) {}

  [[nodiscard]] const Graph& graph() const { return graph_; }
  const ValueFacts& operator[](ValueId value) const { return entries_[value].facts; }
  void set(ValueId value, ValueFacts facts) { entries_.grow_to(value) = {std::move(facts)}; }

  /// These take a tensor or a tensor type, and decline anything else that is known.
  [[nodiscard]] ElementType element_type(const Datum& tensor) const;
  [[nodiscard]] Datum shape(const Datum& tensor) const;
  [[nodiscard]] TensorType type(const Datum& tensor) const;

  /// Null for all but a tensor whose contents are known.
  [[nodiscard]] Tensor constant(const Datum& datum) const;
  /// A list as it is, and the flat elements of a tensor. Otherwise unknown, or it declines.
  [[nodiscard]] Datum items(const Datum& datum) const;
  /// The number or list that a tensor stands for. Anything else stays as it is.
  [[nodiscard]] Datum plain(const Datum& datum) const;
  /// As `plain`, with a list of one item as that item.
  [[nodiscard]] Datum scalar(const Datum& datum) const;
  /// Declines what is no condition.
  [[nodiscard]] Truth truth(const Datum& datum) const;

 private:
  struct Entry {
    ValueFacts facts;
    // Rules ask for these lists again and again.
    mutable Datum shape;
    mutable Datum items;
  };

  const Graph& graph_;
  IdTable<ValueId, Entry> entries_;
};

}  // namespace regraft::engine
