#pragma once

#include <algorithm>
#include <functional>

#include "engine/language/expression.hpp"

namespace regraft::engine {

struct Variable {
  std::string_view name;
  Slot slot = 0;
  Sort sort;
  bool is_bound = true;   ///< False within an arm that has not bound it yet.
  bool is_input = false;  ///< A named pattern's parameter that comes from its user, and so holds in all arms.
  bool is_used = false;
};

/// The variables that one definition sees. A named pattern has its own scope, and the frame of its user.
class Scope {
 public:
  explicit Scope(size_t& frame_size) : frame_size_(frame_size) {}
  [[nodiscard]] Scope sibling() const { return Scope(frame_size_); }

  /// Asked for a name that no variable has. It may add one.
  std::function<void(std::string_view)> on_missing;
  std::vector<Variable> variables;

  Slot temporary() { return static_cast<Slot>(frame_size_++); }
  [[nodiscard]] size_t frame_size() const { return frame_size_; }

  /// The innermost one, bound or not. Null if there is none.
  Variable* find(std::string_view name) {
    for (size_t position = variables.size(); position-- > 0;) {
      if (variables[position].name == name) return &variables[position];
    }
    return nullptr;
  }

  /// Hides any other of that name.
  Slot add(std::string_view name, Sort sort) { return variables.emplace_back(Variable{name, temporary(), sort}).slot; }

 private:
  size_t& frame_size_;
};

}  // namespace regraft::engine
