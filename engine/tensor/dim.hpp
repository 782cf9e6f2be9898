#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace regraft::engine {

/// True, false, or not known.
using Truth = std::optional<bool>;

/// Inclusive bounds. The limits of int64_t stand for no bound.
struct Interval {
  int64_t low = std::numeric_limits<int64_t>::min();
  int64_t high = std::numeric_limits<int64_t>::max();
  bool operator==(const Interval&) const = default;
};
inline constexpr Interval kAnySize{.low = 0};

struct Polynomial;

/// A size, or an integer computed from sizes: a number, an expression over symbols, or unknown.
/// Arithmetic that overflows or outgrows a fixed bound gives unknown.
class Dim {
 public:
  /// Unknown: equal to nothing, not even to itself.
  Dim() = default;
  Dim(int64_t value) : value_(value), is_static_(true) {}  // NOLINT(google-explicit-constructor)
  explicit Dim(Polynomial polynomial);
  /// Symbols of one name, or of one key, are the same number at run time.
  static Dim named(std::string_view name, Interval bounds = kAnySize);
  static Dim fresh(uint64_t key, Interval bounds = kAnySize);

  [[nodiscard]] bool is_static() const { return is_static_; }
  [[nodiscard]] bool is_unknown() const { return !is_static_ && !polynomial_; }
  [[nodiscard]] int64_t value() const { return value_; }
  /// Empty unless this is one named symbol.
  [[nodiscard]] std::string_view name() const;
  /// Null unless this is an expression over symbols.
  [[nodiscard]] const Polynomial* polynomial() const { return polynomial_.get(); }
  [[nodiscard]] Interval bounds() const;
  [[nodiscard]] std::string text() const;

  /// Compares spellings. `equal` compares numbers.
  friend bool operator==(const Dim& a, const Dim& b);
  friend size_t hash_value(const Dim& dim);

 private:
  std::shared_ptr<const Polynomial> polynomial_;
  int64_t value_ = 0;
  bool is_static_ = false;
};

Dim operator+(const Dim& a, const Dim& b);
Dim operator-(const Dim& a, const Dim& b);
Dim operator*(const Dim& a, const Dim& b);
/// Holds wherever `b` is not zero.
Dim floor_divide(const Dim& a, const Dim& b);
Dim floor_modulo(const Dim& a, const Dim& b);
Dim minimum(const Dim& a, const Dim& b);
Dim maximum(const Dim& a, const Dim& b);
/// Holds wherever the two sizes can be broadcast.
Dim broadcast(const Dim& a, const Dim& b);
/// `a`, or `b` where `a` is zero.
Dim nonzero_or(const Dim& a, const Dim& b);

Truth equal(const Dim& a, const Dim& b);
Truth less(const Dim& a, const Dim& b);

}  // namespace regraft::engine
