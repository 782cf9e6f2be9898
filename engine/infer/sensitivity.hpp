#pragma once

#include "engine/infer/inference.hpp"

namespace regraft::engine {

/// The values whose rounding matters, because an operator that magnifies rounding errors depends on them. A vocoder
/// that takes the sine of a running phase gives another waveform if one last digit before it changes.
class Sensitivity {
 public:
  Sensitivity() = default;
  explicit Sensitivity(const Inference& inference);

  [[nodiscard]] bool contains(ValueId value) const { return value.index() < marks_.size() && marks_[value.index()]; }
  /// Adds the value and all that it is computed from.
  void add(const Knowledge& known, ValueId value);

 private:
  std::vector<bool> marks_;
};

}  // namespace regraft::engine
