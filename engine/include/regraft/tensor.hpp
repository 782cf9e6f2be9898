#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <regraft/error.hpp>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace regraft {

/// How rules spell the element type `T`: "bool", "i8" to "i64", "u8" to "u64", "f32", "f64" or "string".
template <class T>
std::string type_name() {
  if constexpr (std::is_same_v<T, std::string>) {
    return "string";
  } else if constexpr (std::is_same_v<T, bool>) {
    return "bool";
  } else {
    static_assert(std::is_arithmetic_v<T>, "make a tensor of this type from its bytes");
    return (std::is_floating_point_v<T> ? 'f' : std::is_signed_v<T> ? 'i' : 'u') + std::to_string(8 * sizeof(T));
  }
}

/// An immutable array in row-major order. Copies share their elements.
class Tensor {
 public:
  using Shape = std::vector<int64_t>;

  template <class T>
  Tensor(Shape shape, std::vector<T> elements) : type_(type_name<T>()), shape_(std::move(shape)) {
    // A vector of bools holds bits.
    using Stored = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;
    std::shared_ptr<const std::vector<Stored>> kept;
    if constexpr (std::is_same_v<T, bool>) {
      kept = std::make_shared<std::vector<Stored>>(elements.begin(), elements.end());
    } else {
      kept = std::make_shared<std::vector<Stored>>(std::move(elements));
    }
    if constexpr (std::is_same_v<T, std::string>) {
      strings_ = *kept;
    } else {
      bytes_ = std::as_bytes(std::span(*kept));
    }
    owner_ = std::move(kept);
  }

  /// For any type but strings, such as "f16". `owner` keeps the bytes alive.
  Tensor(std::string type, Shape shape, std::span<const std::byte> bytes, std::shared_ptr<const void> owner)
      : type_(std::move(type)), shape_(std::move(shape)), bytes_(bytes), owner_(std::move(owner)) {}

  [[nodiscard]] const std::string& type() const { return type_; }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  /// Little-endian, and not always aligned. Types under 8 bits are packed, low bits first.
  [[nodiscard]] std::span<const std::byte> bytes() const { return bytes_; }

  /// A copy. Throws an Error unless `T` is the tensor's type.
  template <class T>
  [[nodiscard]] std::vector<T> elements() const {
    if (type_ != type_name<T>()) throw Error("the tensor's type is " + type_ + ", not " + type_name<T>());
    if constexpr (std::is_same_v<T, std::string>) {
      return {strings_.begin(), strings_.end()};
    } else if constexpr (std::is_same_v<T, bool>) {
      const auto* first = reinterpret_cast<const uint8_t*>(bytes_.data());
      return std::vector<bool>(first, first + bytes_.size());
    } else {
      std::vector<T> copy(bytes_.size() / sizeof(T));
      if (!copy.empty()) std::memcpy(copy.data(), bytes_.data(), copy.size() * sizeof(T));
      return copy;
    }
  }

 private:
  std::string type_;
  Shape shape_;
  std::span<const std::byte> bytes_;
  std::span<const std::string> strings_;
  std::shared_ptr<const void> owner_;
};

}  // namespace regraft
