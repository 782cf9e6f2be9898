#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "engine/graph/graph.hpp"

namespace regraft::engine {

/// What is known of a value before the model runs.
struct ValueFacts {
  TensorType type;
  Tensor constant;
  Datum elements;  ///< A list, for a small tensor that is no constant but has elements that are known.

  bool operator==(const ValueFacts&) const = default;
};
using FactsId = Id<ValueFacts>;

/// Whether rules could tell two equal values apart by what is known of them.
bool differ(const ValueFacts& a, const ValueFacts& b);

/// Whether rules see it as a tensor: a value of the graph, or contents that are not in one.
inline bool is_tensor(const Datum& datum) { return datum.is<ValueId>() || datum.is<Tensor>(); }

/// The facts about a graph's values, as rules see them. Values of which the same is known share one entry, unless that
/// holds a large constant. Such an entry is its value's own, and goes with it.
class Knowledge {
 public:
  explicit Knowledge(const Graph& graph);

  [[nodiscard]] const Graph& graph() const { return graph_; }
  /// For an expression that asks more of a value than its facts, such as its name. `inspections` counts these.
  [[nodiscard]] const Value& inspect(ValueId value) const { return ++inspections_, graph_[value]; }
  [[nodiscard]] size_t inspections() const { return inspections_; }

  const ValueFacts& operator[](FactsId id) const { return entries_[id].facts; }
  const ValueFacts& operator[](ValueId value) const { return entries_[id_of(value)].facts; }
  [[nodiscard]] FactsId id_of(ValueId value) const {
    return value.index() < ids_.size() ? ids_[value.index()] : kNoFacts;
  }
  [[nodiscard]] bool is_shared(FactsId id) const { return entries_[id].is_shared; }
  [[nodiscard]] bool differ(FactsId a, FactsId b) const { return a != b && engine::differ((*this)[a], (*this)[b]); }
  /// Of a constant's contents.
  [[nodiscard]] size_t hash_of(ValueId constant) const;

  void set(ValueId value, ValueFacts facts) { set(value, add(std::move(facts))); }
  /// For an entry that is shared.
  void set(ValueId value, FactsId id) {
    if (value.index() >= ids_.size()) ids_.resize(graph_.value_ids().size(), kNoFacts);
    if (const FactsId old = std::exchange(ids_[value.index()], id); !is_shared(old)) vacate(old);
  }
  void forget(ValueId value) { set(value, kNoFacts); }

  /// These take a tensor or a tensor type, and decline anything else that is known.
  [[nodiscard]] ElementType element_type(const Datum& tensor) const;
  [[nodiscard]] Datum shape(const Datum& tensor) const;
  [[nodiscard]] TensorType type(const Datum& tensor) const;

  /// Null for all but a tensor whose contents are known.
  [[nodiscard]] Tensor constant(const Datum& datum) const;
  /// A list as it is, and the flat elements of a tensor. Otherwise unknown, or it declines.
  [[nodiscard]] Datum items(const Datum& datum) const;
  /// As `items`, with no copy, for a value that is no large constant.
  [[nodiscard]] const Datum& few_items(ValueId value) const {
    const Entry& entry = entries_[id_of(value)];
    if (entry.items.is<None>()) entry.items = items_from(entry.facts);
    return entry.items;
  }
  /// The number or list that a tensor stands for. Anything else stays as it is.
  [[nodiscard]] Datum plain(const Datum& datum) const;
  /// As `plain`, with a list of one item as that item.
  [[nodiscard]] Datum scalar(const Datum& datum) const;
  /// Declines what is no condition.
  [[nodiscard]] Truth truth(const Datum& datum) const {
    return datum.is<bool>() ? datum.as<bool>() : truth_of_other(datum);
  }

 private:
  struct Entry {
    ValueFacts facts;
    size_t hash = 0;  ///< Of one that is shared.
    bool is_shared = false;
    // Rules ask for these lists again and again.
    mutable Datum shape;
    mutable Datum items;
  };
  static constexpr FactsId kNoFacts{0};

  void vacate(FactsId id);
  static Datum items_from(const ValueFacts& facts);
  FactsId add(ValueFacts facts);
  [[nodiscard]] Truth truth_of_other(const Datum& datum) const;

  const Graph& graph_;
  std::vector<FactsId> ids_;  ///< By value.
  IdTable<FactsId, Entry> entries_;
  boost::unordered_flat_map<size_t, FactsId> shared_;  ///< By hash. Of two that clash, the later goes unlisted.
  std::vector<FactsId> vacant_;
  mutable size_t inspections_ = 0;
};

}  // namespace regraft::engine
