#pragma once

#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "engine/base/huge_pages.hpp"

namespace regraft::engine {

/// A 32-bit index that cannot be mixed up with one of another `Tag`. The default one refers to nothing.
template <class Tag>
class Id {
 public:
  constexpr Id() = default;
  constexpr explicit Id(size_t index) : index_(static_cast<uint32_t>(index)) {}

  [[nodiscard]] constexpr uint32_t index() const { return index_; }
  constexpr explicit operator bool() const { return index_ != kNothing; }
  constexpr auto operator<=>(const Id&) const = default;
  friend size_t hash_value(Id id) { return id.index_; }

 private:
  static constexpr uint32_t kNothing = std::numeric_limits<uint32_t>::max();
  uint32_t index_ = kNothing;
};

/// Consecutive ids.
template <class IdType>
class IdRange {
 public:
  struct Iterator {
    using difference_type = std::ptrdiff_t;
    using value_type = IdType;
    uint32_t index = 0;
    IdType operator*() const { return IdType(index); }
    Iterator& operator++() { return ++index, *this; }
    Iterator operator++(int) { return {index++}; }
    bool operator==(const Iterator&) const = default;
  };

  IdRange() = default;
  IdRange(size_t first, size_t size) : first_(static_cast<uint32_t>(first)), size_(static_cast<uint32_t>(size)) {}

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] size_t position_of(IdType id) const { return id.index() - first_; }
  IdType operator[](size_t position) const { return IdType(first_ + position); }
  [[nodiscard]] Iterator begin() const { return {first_}; }
  [[nodiscard]] Iterator end() const { return {first_ + size_}; }

 private:
  uint32_t first_ = 0;
  uint32_t size_ = 0;
};

/// An array indexed by ids. References stay valid while it grows.
template <class IdType, class T>
class IdTable {
 public:
  IdTable() = default;
  IdTable(IdTable&& other) noexcept
      : chunks_(std::move(other.chunks_)), blocks_(std::move(other.blocks_)), size_(std::exchange(other.size_, 0)) {}
  IdTable& operator=(IdTable&& other) noexcept {
    std::swap(chunks_, other.chunks_);
    std::swap(blocks_, other.blocks_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~IdTable() = default;

  IdType add(T item) {
    if (size_ % kBlockSize == 0) add_block();
    chunks_.back().push_back(std::move(item));
    return IdType(size_++);
  }
  /// For side tables, which learn of an id after it was made.
  T& grow_to(IdType id) {
    while (id.index() >= size_) add(T());
    return (*this)[id];
  }

  T& operator[](IdType id) { return blocks_[id.index() / kBlockSize][id.index() % kBlockSize]; }
  const T& operator[](IdType id) const { return blocks_[id.index() / kBlockSize][id.index() % kBlockSize]; }
  /// For an id that may refer to nothing, which stands for the default item.
  [[nodiscard]] const T& or_default(IdType id) const {
    static const T kDefault;
    return id ? (*this)[id] : kDefault;
  }
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] IdRange<IdType> ids() const { return {0, size_}; }

 private:
  static constexpr size_t kBlockSize = 256;
  static constexpr size_t kLargestChunk = size_t{1} << 20U;

  void add_block() {
    if (chunks_.empty() || chunks_.back().size() + kBlockSize > chunks_.back().capacity()) {
      std::vector<T>& chunk = chunks_.emplace_back();
      chunk.reserve(std::clamp(size_, kBlockSize, kLargestChunk));
      prefer_huge_pages(chunk.data(), chunk.capacity() * sizeof(T));
    }
    blocks_.push_back(chunks_.back().data() + chunks_.back().size());
  }

  std::vector<std::vector<T>> chunks_;  ///< Each is as large as all before it, and never moves.
  std::vector<T*> blocks_;              ///< Equal parts of the chunks, so that finding an item takes no search.
  size_t size_ = 0;
};

}  // namespace regraft::engine
