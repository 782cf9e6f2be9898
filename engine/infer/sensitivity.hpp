#pragma once

#include <map>

#include "engine/infer/inference.hpp"

namespace regraft::engine {

/// The values whose rounding matters. A vocoder that takes the sine of a running phase gives another waveform if one
/// last digit before it changes, and an image whose size is worked out in floats may get another size.
class Sensitivity {
 public:
  Sensitivity() = default;
  explicit Sensitivity(const Inference& inference);

  [[nodiscard]] bool contains(ValueId value) const { return reach_of(value) != Reach::none; }
  /// For a value that takes the place of another.
  void inherit(const Knowledge& known, ValueId old_value, ValueId new_value) {
    if (contains(old_value)) add(known, new_value, reach_of(old_value));
  }

 private:
  /// Which of the values that a value is computed from matter too.
  enum class Reach : uint8_t { none, short_vectors, all };

  [[nodiscard]] Reach reach_of(ValueId value) const {
    return value.index() < marks_.size() ? marks_[value.index()] : Reach::none;
  }
  static Reach reach_of(const Declaration* reader);
  void add(const Knowledge& known, ValueId value, Reach reach);
  /// Appends the values that this one is computed from in one step, across the borders of bodies and functions.
  void list_sources(const Graph& graph, ValueId value, std::vector<ValueId>& sources) const;

  /// All those of one name, whatever their domain or overload.
  struct Functions {
    std::vector<RegionId> regions;
    std::vector<NodeId> calls;
  };

  std::map<std::string_view, Functions> functions_;
  std::vector<Reach> marks_;
};

}  // namespace regraft::engine
