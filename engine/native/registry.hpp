#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "engine/graph/datum.hpp"

namespace regraft::engine {

/// What a native throws to decline: the rule then does not fire, or the node is not folded.
class Declined : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline void require(bool condition, const char* otherwise) {
  if (!condition) throw Declined(otherwise);
}

struct NativeParameter {
  Sort sort;
  bool optional = false;
};

/// A C++ function that rules call as `@name(...)`. It runs only when every argument is known and of its sort.
struct Native {
  std::string name;
  std::vector<NativeParameter> parameters;
  Sort result;
  std::function<Datum(std::span<const Datum>)> function;
  bool is_users = false;  ///< Then a result that does not fit is an error that names it.

  /// Calls `function`, and gives each deferred result its recipe.
  [[nodiscard]] Datum call(std::span<const Datum> arguments) const;
};

/// How a C++ type crosses into and out of rules.
template <class T>
struct Marshal;

template <class T, Kind kKind>
struct MarshalAsIs {
  static constexpr NativeParameter kParameter{.sort = {kKind}};
  static const T& from(const Datum& datum) { return datum.as<T>(); }
  static Datum to(T value) { return Datum(std::move(value)); }
};
// clang-format off
template <> struct Marshal<bool> : MarshalAsIs<bool, Kind::boolean> {};
template <> struct Marshal<int64_t> : MarshalAsIs<int64_t, Kind::integer> {};
template <> struct Marshal<double> : MarshalAsIs<double, Kind::real> {};
template <> struct Marshal<std::string> : MarshalAsIs<std::string, Kind::string> {};
template <> struct Marshal<ElementType> : MarshalAsIs<ElementType, Kind::element_type> {};
template <> struct Marshal<Tensor> : MarshalAsIs<Tensor, Kind::tensor> {};
// clang-format on

template <class T>
struct Marshal<std::vector<T>> {
  static constexpr NativeParameter kParameter{.sort = Marshal<T>::kParameter.sort.list()};
  static std::vector<T> from(const Datum& datum) {
    std::vector<T> items;
    for (const Datum& item : datum.as<List>()) items.push_back(Marshal<T>::from(item));
    return items;
  }
  static Datum to(const std::vector<T>& values) {
    List items;
    for (const T& value : values) items.push_back(Marshal<T>::to(value));
    return items;
  }
};

template <class T>
struct Marshal<std::optional<T>> {
  static constexpr NativeParameter kParameter{.sort = Marshal<T>::kParameter.sort, .optional = true};
  static std::optional<T> from(const Datum& datum) {
    return datum.is<None>() ? std::nullopt : std::optional<T>(Marshal<T>::from(datum));
  }
  static Datum to(const std::optional<T>& value) { return value ? Marshal<T>::to(*value) : Datum(); }
};

class NativeRegistry {
 public:
  /// The signature is read off `function`: bool, int64_t, double, std::string, ElementType, Tensor, and
  /// std::vector or std::optional of those.
  template <class Function>
  void add(const std::string& name, Function function) {
    add_typed(name, std::function(std::move(function)));
  }
  void insert(Native native);

  /// Null if there is none of that name.
  [[nodiscard]] const Native* find(std::string_view name) const;
  [[nodiscard]] std::vector<std::string_view> names() const;

 private:
  template <class Result, class... Parameters>
  void add_typed(const std::string& name, std::function<Result(Parameters...)> function) {
    const auto unpack = [function = std::move(function)](std::span<const Datum> arguments) {
      return [&]<size_t... kPositions>(std::index_sequence<kPositions...>) {
        return Marshal<Result>::to(function(Marshal<std::decay_t<Parameters>>::from(arguments[kPositions])...));
      }(std::index_sequence_for<Parameters...>());
    };
    insert({name, {Marshal<std::decay_t<Parameters>>::kParameter...}, Marshal<Result>::kParameter.sort, unpack});
  }

  std::map<std::string, Native, std::less<>> natives_;
};

}  // namespace regraft::engine
