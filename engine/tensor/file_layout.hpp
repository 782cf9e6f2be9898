#pragma once

#include <string_view>
#include <vector>

#include "engine/base/output_file.hpp"
#include "engine/tensor/tensor.hpp"

namespace regraft::engine {

/// The contents of a file, planned as bytes and tensors at known offsets and then streamed in bounded memory.
class FileLayout {
 public:
  /// The bytes are not copied: they must outlive `write_to`.
  void append(std::string_view bytes);
  /// Not for strings. Returns the offset. Zeros fill the gap that `alignment` leaves.
  size_t append(Tensor tensor, size_t alignment = 1);
  [[nodiscard]] size_t size() const { return size_; }

  /// Large borrowed tensors go from file to file. Deferred ones are computed, written and released.
  void write_to(const OutputFile& file) const;
  /// The same, into `size()` bytes of memory.
  void write_to(std::span<std::byte> memory) const;

 private:
  /// Holds either `bytes` or `tensor`.
  struct Piece {
    size_t offset = 0;
    size_t size = 0;
    std::string_view bytes;
    Tensor tensor;
  };
  template <class Target>
  class Stream;

  std::vector<Piece> pieces_;
  size_t size_ = 0;
};

}  // namespace regraft::engine
