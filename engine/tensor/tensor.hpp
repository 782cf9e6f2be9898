#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/base/mapped_file.hpp"
#include "engine/tensor/element_type.hpp"

namespace regraft::engine {

using Extents = std::vector<int64_t>;

/// Nothing if an extent is negative or the count would pass 2^56, so that sizes in bits cannot overflow.
std::optional<size_t> element_count(std::span<const int64_t> extents);
size_t packed_size(ElementType type, size_t count);

/// A tensor's bytes, in memory for as long as this object or a copy of it lives. They need not be aligned.
class Bytes {
 public:
  Bytes(std::span<const std::byte> view, std::shared_ptr<const void> owner) : view_(view), owner_(std::move(owner)) {}
  [[nodiscard]] const std::byte* data() const { return view_.data(); }
  [[nodiscard]] size_t size() const { return view_.size(); }

 private:
  std::span<const std::byte> view_;
  std::shared_ptr<const void> owner_;
};

/// Says how a deferred tensor is made. Equal digests mean equal contents.
struct Recipe {
  std::array<uint64_t, 2> digest{};
  size_t steps = 0;                       ///< Kernel calls that one evaluation takes.
  std::shared_ptr<const void> arguments;  ///< Kept alive, because the digest may cover their addresses.
};

/// An immutable array in row-major order, little-endian, cheap to copy and safe to read from several threads.
/// The default one is null. Factories throw std::length_error where `element_count` gives nothing.
class Tensor {
 public:
  /// Writes every byte of its argument, which need not be zeroed or aligned. It may run many times and on any
  /// thread, and it cannot fail.
  using Fill = std::function<void(std::span<std::byte>)>;
  /// The same for the `count` elements from `first` on.
  using FillPart = std::function<void(size_t first, size_t count, std::byte* target)>;

  Tensor() = default;
  /// The range holds exactly the tensor's bytes.
  static Tensor borrowed(ElementType type, Extents extents, FileRange range);
  /// Runs `fill` now, on zeroed bytes. So it may throw, and may capture by reference.
  static Tensor filled(ElementType type, Extents extents, const Fill& fill);
  /// A large result keeps `fill` in place of its bytes, and runs it whenever they are asked for.
  static Tensor deferred(ElementType type, Extents extents, Fill fill);
  /// As `deferred`, for a result of which any part can be computed by itself. A packed one is asked for only whole.
  static Tensor in_parts(ElementType type, Extents extents, size_t grain, FillPart fill);
  static Tensor of_strings(Extents extents, std::vector<std::string> strings);

  explicit operator bool() const { return header_ != nullptr; }
  [[nodiscard]] ElementType type() const;
  [[nodiscard]] const Extents& extents() const;
  [[nodiscard]] size_t rank() const { return extents().size(); }
  [[nodiscard]] size_t count() const;
  /// For strings, about what they take in a file.
  [[nodiscard]] size_t byte_size() const;

  /// Not for strings.
  [[nodiscard]] Bytes bytes() const;
  /// Some of the bytes. No page of an input file becomes resident.
  [[nodiscard]] Bytes bytes(size_t offset, size_t size) const;
  /// The same, into memory of the caller's.
  void copy_to(std::span<std::byte> target, size_t offset = 0) const;
  /// Parts that begin and end at multiples of this many elements cost about as much together as the whole does.
  /// Others may each cost as much as one of those.
  [[nodiscard]] size_t grain() const;
  /// A multiple of the grain that takes whole bytes, and is worth a call of `bytes`.
  [[nodiscard]] size_t step() const;
  [[nodiscard]] std::span<const std::string> strings() const;
  /// Where the bytes lie in an input file, or null.
  [[nodiscard]] const FileRange* file_range() const;

  /// The same storage under other extents, of the same count.
  [[nodiscard]] Tensor reshaped(Extents extents) const;

  [[nodiscard]] bool is_deferred() const;
  /// Has no steps unless `with_recipe` gave it some.
  [[nodiscard]] Recipe recipe() const;
  [[nodiscard]] Tensor with_recipe(Recipe recipe) const;
  [[nodiscard]] Tensor materialized() const;
  /// Equal for tensors that share their storage.
  [[nodiscard]] const void* storage_identity() const;

  /// Covers type, extents and a sample of the bytes or the recipe, so it is cheap at any size.
  [[nodiscard]] size_t sample_hash() const;
  /// Same type, extents and bits.
  friend bool operator==(const Tensor& a, const Tensor& b);

 private:
  struct Storage;
  struct Header;
  Tensor(ElementType type, Extents extents, std::shared_ptr<const Storage> storage);

  std::shared_ptr<const Header> header_;
};

}  // namespace regraft::engine
