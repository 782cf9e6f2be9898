#pragma once

#include <regraft/tensor.hpp>
#include <variant>

namespace regraft {

/// An element type as a value, such as the target of a cast.
struct DataType {
  std::string name;  ///< As rules spell it: "f32".
};

/// What an attribute holds, and what a native takes and gives. `std::monostate` is the `none` of rules.
struct Literal
    : std::variant<std::monostate, bool, int64_t, double, std::string, DataType, Tensor, std::vector<Literal>> {
  using List = std::vector<Literal>;
  using variant::variant;

  template <class T>
  Literal(const std::vector<T>& items) : variant(List(items.begin(), items.end())) {}
};

}  // namespace regraft
