#pragma once

#include <regraft/error.hpp>
#include <span>
#include <string>

#include "engine/graph/graph.hpp"
#include "engine/language/expression.hpp"

namespace regraft::engine {

/// A user's native threw, or gave what it must not.
struct NativeFailure : Error {
  using Error::Error;
  /// For the handler of whoever knows the node. Throws an Error that names it, and nests this one.
  [[noreturn]] void throw_at(const Graph& graph, NodeId node) const;
};

/// For messages: the user's natives that the lines or the expression call, as "@a, @b". Empty if there is none.
std::string users_natives_in(std::span<const Line> lines, const Expression& expression);

}  // namespace regraft::engine
