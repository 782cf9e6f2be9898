#pragma once

#include <string_view>
#include <vector>

#include "engine/base/output_file.hpp"
#include "engine/base/parallel.hpp"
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

  /// Each thread takes a block of the file, reads or computes what lies there, and writes it.
  void write_to(const OutputFile& file, size_t most_threads = useful_threads()) const;
  /// The same, into `size()` bytes of memory.
  void write_to(std::span<std::byte> memory, size_t most_threads = useful_threads()) const;

 private:
  /// Holds either `bytes` or `tensor`.
  struct Piece {
    size_t offset = 0;
    size_t size = 0;
    std::string_view bytes;
    Tensor tensor;

    [[nodiscard]] size_t end() const { return offset + size; }
  };
  struct Block {
    size_t offset;
    size_t size;
  };

  /// Those that end after `offset`.
  [[nodiscard]] std::span<const Piece> pieces_from(size_t offset) const;
  /// They do not depend on the number of threads, and so neither do the bytes.
  [[nodiscard]] std::vector<Block> blocks() const;
  /// Where a block lies in an input file, if it begins on a page there too.
  [[nodiscard]] std::optional<FileRange> shareable_source(const Block& block) const;
  void assemble(size_t offset, std::span<std::byte> target) const;

  std::vector<Piece> pieces_;
  size_t size_ = 0;
};

}  // namespace regraft::engine
