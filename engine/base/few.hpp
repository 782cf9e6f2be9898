#pragma once

#include <boost/container/small_vector.hpp>
#include <span>

namespace regraft::engine {

/// A vector that allocates nothing for the usual handful of items.
template <class T, size_t kUsual = 4>
class Few : public boost::container::small_vector<T, kUsual> {
 public:
  using boost::container::small_vector<T, kUsual>::small_vector;

  // NOLINTNEXTLINE(google-explicit-constructor): as a std::vector does.
  operator std::span<const T>() const { return {this->data(), this->size()}; }
};

}  // namespace regraft::engine
