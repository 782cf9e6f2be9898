#pragma once

#include <boost/container/small_vector.hpp>
#include <span>

namespace regraft::engine {

// GCC 12 takes a move of the items within one for a read past their end.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wstringop-overread"
#endif

/// A vector that allocates nothing for the usual handful of items.
template <class T, size_t kUsual = 4>
class Few : public boost::container::small_vector<T, kUsual> {
 public:
  using boost::container::small_vector<T, kUsual>::small_vector;

  // NOLINTNEXTLINE(google-explicit-constructor): as a std::vector does.
  operator std::span<const T>() const { return {this->data(), this->size()}; }
};

#pragma GCC diagnostic pop

}  // namespace regraft::engine
