#pragma once

#include <cstring>
#include <string_view>
#include <vector>

#include "engine/base/id.hpp"

namespace regraft::engine {

using TextId = Id<std::string_view>;

/// Strings, packed end to end. One takes a byte more than its length, and never moves.
class TextPool {
 public:
  /// Nothing for the empty string. Throws an Error once the pool holds some gigabytes.
  TextId add(std::string_view text);

  std::string_view operator[](TextId id) const {
    if (!id) return {};
    const char* head = blocks_[id.index() / kBlockSize].data() + (id.index() % kBlockSize);
    size_t size = static_cast<unsigned char>(*head++);
    if (size < kLong) return {head, size};
    std::memcpy(&size, head, sizeof size);
    return {head + sizeof size, size};
  }

 private:
  static constexpr size_t kBlockSize = size_t{1} << 16U;
  static constexpr size_t kLong = 255;  ///< In place of a length, it says that a wider one follows.

  std::vector<std::vector<char>> blocks_;
};

}  // namespace regraft::engine
