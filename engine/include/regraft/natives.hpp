#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <regraft/literal.hpp>
#include <utility>

namespace regraft {

/// What a native throws to pass: the rule then does not fire, or the node is not folded.
/// Any other exception stops the run with an Error that names the native and nests the exception.
class REGRAFT_API Decline : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A native whose signature is data, as a binding for another language has it.
struct NativeFunction {
  std::vector<std::string> parameters;  ///< Sorts as rules spell them: "tensor", "[int]". "float?" may be `none`.
  std::string result;
  std::function<Literal(std::span<const Literal>)> call;
};

namespace detail {

/// How a C++ type crosses into and out of rules.
template <class T>
struct Crossing {
  static std::string sort() {
    if constexpr (std::is_same_v<T, bool>) return "bool";
    if constexpr (std::is_same_v<T, int64_t>) return "int";
    if constexpr (std::is_same_v<T, double>) return "float";
    if constexpr (std::is_same_v<T, std::string>) return "string";
    return std::is_same_v<T, DataType> ? "type" : "tensor";
  }
  static const T& from(const Literal& literal) { return std::get<T>(literal); }
  static Literal to(T value) { return Literal(std::in_place_type<T>, std::move(value)); }

  static_assert(std::is_constructible_v<Literal, std::in_place_type_t<T>, T>,
                "a native takes and gives bool, int64_t, double, std::string, regraft::DataType, regraft::Tensor, "
                "and std::vector or std::optional of those");
};

template <class T>
struct Crossing<std::vector<T>> {
  static std::string sort() { return '[' + Crossing<T>::sort() + ']'; }
  static std::vector<T> from(const Literal& literal) {
    std::vector<T> items;
    for (const Literal& item : std::get<Literal::List>(literal)) items.push_back(Crossing<T>::from(item));
    return items;
  }
  static Literal to(const std::vector<T>& values) {
    Literal::List items;
    for (const T& value : values) items.push_back(Crossing<T>::to(value));
    return items;
  }
};

template <class T>
struct Crossing<std::optional<T>> {
  static std::string sort() { return Crossing<T>::sort() + '?'; }
  static std::optional<T> from(const Literal& literal) {
    if (std::holds_alternative<std::monostate>(literal)) return std::nullopt;
    return Crossing<T>::from(literal);
  }
  static Literal to(const std::optional<T>& value) { return value ? Crossing<T>::to(*value) : Literal(); }
};

template <class Result, class... Parameters>
NativeFunction untyped(std::function<Result(Parameters...)> function) {
  const auto call = [function = std::move(function)](std::span<const Literal> arguments) {
    return [&]<size_t... kPositions>(std::index_sequence<kPositions...>) {
      return Crossing<Result>::to(function(Crossing<std::decay_t<Parameters>>::from(arguments[kPositions])...));
    }(std::index_sequence_for<Parameters...>());
  };
  return {{Crossing<std::decay_t<Parameters>>::sort()...}, Crossing<Result>::sort(), call};
}

}  // namespace detail

/// Your functions, which rules call as `@name(...)` once all arguments are known. Equal arguments must give equal
/// results, and every thread that runs the rules may call them.
class Natives {
 public:
  /// The signature is read off `function`. Throws an Error for a name that is taken.
  template <class Function>
  void add(const std::string& name, Function function) {
    add(name, detail::untyped(std::function(std::move(function))));
  }
  void add(const std::string& name, NativeFunction function) {
    if (!functions_.emplace(name, std::move(function)).second) throw Error("there are two natives named @" + name);
  }
  /// Adds those of a shared library, which stays loaded. See plugin.hpp.
  REGRAFT_API void load(const std::filesystem::path& plugin);

  [[nodiscard]] const std::map<std::string, NativeFunction>& functions() const { return functions_; }

 private:
  std::map<std::string, NativeFunction> functions_;
};

}  // namespace regraft
