#pragma once

#include <boost/container/deque.hpp>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>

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
  IdType add(T item) {
    items_.push_back(std::move(item));
    return IdType(items_.size() - 1);
  }
  /// For side tables, which learn of an id after it was made.
  T& grow_to(IdType id) {
    if (id.index() >= items_.size()) items_.resize(id.index() + 1);
    return (*this)[id];
  }

  T& operator[](IdType id) { return items_[id.index()]; }
  const T& operator[](IdType id) const { return items_[id.index()]; }
  [[nodiscard]] size_t size() const { return items_.size(); }
  [[nodiscard]] IdRange<IdType> ids() const { return {0, items_.size()}; }

 private:
  using Blocks = boost::container::deque_options_t<boost::container::block_size<256>>;
  boost::container::deque<T, void, Blocks> items_;
};

}  // namespace regraft::engine
