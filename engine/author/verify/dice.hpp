#pragma once

#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <utility>

namespace regraft::engine::verify {

/// Random choices that are the same with every standard library, whose own distributions are not.
class Dice {
 public:
  explicit Dice(uint64_t seed) : state_(seed) {}

  /// SplitMix64, which costs nothing to seed.
  uint64_t next() {
    uint64_t mixed = state_ += 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ (mixed >> 30U)) * 0xBF58476D1CE4E5B9U;
    mixed = (mixed ^ (mixed >> 27U)) * 0x94D049BB133111EBU;
    return mixed ^ (mixed >> 31U);
  }
  /// `count` is not zero.
  size_t below(size_t count) { return next() % count; }
  /// Both ends included.
  int64_t between(int64_t low, int64_t high) { return low + static_cast<int64_t>(below(high - low + 1)); }
  bool one_in(size_t count) { return below(count) == 0; }

  /// There is at least one.
  template <class Items>
  auto& among(Items& items) {
    return items[below(items.size())];
  }
  template <class T>
  T one_of(std::initializer_list<T> items) {
    return items.begin()[below(items.size())];
  }
  template <class Items>
  void shuffle(Items& items) {
    for (size_t left = items.size(); left > 1; --left) std::swap(items[left - 1], items[below(left)]);
  }

 private:
  uint64_t state_;
};

}  // namespace regraft::engine::verify
