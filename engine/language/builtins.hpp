#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "engine/language/knowledge.hpp"

// The language's own functions. Operators and properties are among them, under names such as `+` and `.shape`.
namespace regraft::engine {

using Arguments = std::span<const Datum>;

/// What an argument must be, as far as the checker can tell.
enum class Takes : uint8_t { anything, numbers, list, condition, tensor, element_type, body };

/// How the sort of the result follows from those of the arguments.
enum class Gives : uint8_t {
  stated,    ///< The builtin's `sort`.
  itemwise,  ///< That kind, or with `any` the arguments' own, in as many lists as the arguments are.
  first,     ///< The first argument's.
  item,      ///< That of the first argument's items, or with several arguments as `itemwise`.
  repeated,  ///< A list of the first argument's.
};

inline constexpr size_t kAnyNumber = std::numeric_limits<size_t>::max();

struct Builtin {
  std::string_view name;
  size_t fewest;  ///< Arguments.
  size_t most;
  Takes takes;  ///< For the first argument, and with `Gives::itemwise` for all.
  Gives gives;
  Sort sort;
  Datum (*function)(const Knowledge& known, Arguments arguments);
  bool scans = true;  ///< Whether its time grows with the lists that it is given.
};

inline constexpr Sort kAnything;
inline constexpr Sort kBoolean{Kind::boolean};
inline constexpr Sort kInteger{Kind::integer};
inline constexpr Sort kReal{Kind::real};
inline constexpr Sort kString{Kind::string};
inline constexpr Sort kElementType{Kind::element_type};
inline constexpr Sort kTensorType{Kind::tensor_type};
inline constexpr Sort kTensor{Kind::tensor};
inline constexpr Sort kBody{Kind::body};

std::span<const Builtin> number_builtins();
std::span<const Builtin> list_builtins();
std::span<const Builtin> tensor_builtins();

/// Null if there is none of that name.
const Builtin* find_builtin(std::string_view name);
std::vector<std::string_view> builtin_names();

}  // namespace regraft::engine
