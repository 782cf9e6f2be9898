#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "engine/graph/ids.hpp"
#include "engine/tensor/tensor_type.hpp"

namespace regraft::engine {

/// Something that is absent, such as an omitted operand.
struct None {
  bool operator==(const None&) const = default;
};
/// Something that exists but is not known before the model runs.
struct Unknown {
  bool operator==(const Unknown&) const = default;
};

class Datum;
using List = std::vector<Datum>;

/// What attributes hold and what rules compute with. Immutable and cheap to copy.
class Datum {
  template <class T>
  using Shared = std::shared_ptr<const T>;
  template <class T>
  static constexpr bool kIsShared =
      std::is_same_v<T, std::string> || std::is_same_v<T, List> || std::is_same_v<T, TensorType>;
  template <class T>
  using Stored = std::conditional_t<kIsShared<T>, Shared<T>, T>;

 public:
  // NOLINTBEGIN(google-explicit-constructor): a Datum is any of these.
  Datum() = default;
  Datum(None /*none*/) {}
  Datum(Unknown unknown) : content_(unknown) {}
  Datum(bool value) : content_(value) {}
  Datum(int64_t value) : content_(value) {}
  Datum(double value) : content_(value) {}
  Datum(ElementType type);  ///< Unknown for `ElementType::unknown`.
  Datum(Truth truth);       ///< A bool or Unknown.
  Datum(const Dim& dim);    ///< An int64_t or Unknown, unless it is symbolic.
  Datum(ValueId value) : content_(value) {}
  Datum(RegionId body) : content_(body) {}
  Datum(Tensor tensor) : content_(std::move(tensor)) {}
  Datum(std::string text) : content_(std::make_shared<const std::string>(std::move(text))) {}
  Datum(List items) : content_(std::make_shared<const List>(std::move(items))) {}
  Datum(TensorType type) : content_(std::make_shared<const TensorType>(std::move(type))) {}
  Datum(const char*) = delete;  // It would become a bool.
  // NOLINTEND(google-explicit-constructor)

  template <class T>
  [[nodiscard]] bool is() const {
    return std::holds_alternative<Stored<T>>(content_);
  }
  /// Null if it holds something else.
  template <class T>
  [[nodiscard]] const T* get_if() const {
    return is<T>() ? &as<T>() : nullptr;
  }
  template <class T>
  [[nodiscard]] const T& as() const {
    if constexpr (kIsShared<T>) {
      return *std::get<Shared<T>>(content_);
    } else {
      return std::get<T>(content_);
    }
  }

  /// Compares spellings: 1 is not 1.0, 0.0 is not -0.0, and a NaN is itself.
  friend bool operator==(const Datum& a, const Datum& b);
  friend size_t hash_value(const Datum& datum);

 private:
  std::variant<None, Unknown, bool, int64_t, double, ElementType, ValueId, RegionId, Dim, Tensor, Shared<std::string>,
               Shared<List>, Shared<TensorType>>
      content_;
};

/// The kinds of Datum that rules and signatures tell apart.
enum class Kind : uint8_t { any, boolean, integer, real, string, element_type, tensor_type, tensor, body };

/// The static type of a Datum: a kind, inside `depth` lists.
struct Sort {
  Kind kind = Kind::any;
  uint8_t depth = 0;

  [[nodiscard]] constexpr Sort list() const { return {kind, static_cast<uint8_t>(depth + 1)}; }
  [[nodiscard]] constexpr Sort item() const { return {kind, static_cast<uint8_t>(depth > 0 ? depth - 1 : 0)}; }
  bool operator==(const Sort&) const = default;
};

/// As rules spell it: `[int]`.
std::string to_text(Sort sort);

}  // namespace regraft::engine
