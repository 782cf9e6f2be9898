#include "engine/tensor/file_layout.hpp"

#include <algorithm>

#include <cstring>
#include "engine/base/huge_pages.hpp"

namespace regraft::engine {
namespace {

// A block stays in the second-level cache. Writes that are aligned to it let the system cache them in large pages.
constexpr size_t kBlockSize = size_t{512} << 10U;
constexpr size_t kPageSize = 4096;
// For fewer, starting a thread costs more than it saves.
constexpr size_t kFewestBlocksPerThread = 2;
// What all threads together may hold, unless one block alone needs more.
constexpr size_t kMemoryBudget = size_t{128} << 20U;
// The block, its operand, and one intermediate.
constexpr size_t kCopiesPerBlock = 3;

size_t round_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

template <class Block>
size_t largest_size(const std::vector<Block>& blocks) {
  return blocks.empty() ? 1 : std::ranges::max(blocks, {}, &Block::size).size;
}

template <class Block>
size_t threads_for(const std::vector<Block>& blocks, size_t most_threads) {
  const size_t affordable = kMemoryBudget / (kCopiesPerBlock * largest_size(blocks));
  return std::max<size_t>(std::min({most_threads, affordable, blocks.size() / kFewestBlocksPerThread}), 1);
}

}  // namespace

void FileLayout::append(std::string_view bytes) {
  pieces_.push_back({.offset = size_, .size = bytes.size(), .bytes = bytes});
  size_ += bytes.size();
}

size_t FileLayout::append(Tensor tensor, size_t alignment) {
  const size_t offset = round_up(size_, alignment);
  const size_t size = tensor.byte_size();
  pieces_.push_back({.offset = offset, .size = size, .tensor = std::move(tensor)});
  size_ = offset + size;
  return offset;
}

std::span<const FileLayout::Piece> FileLayout::pieces_from(size_t offset) const {
  return {std::ranges::upper_bound(pieces_, offset, {}, &Piece::end), pieces_.end()};
}

std::vector<FileLayout::Block> FileLayout::blocks() const {
  std::vector<Block> blocks;
  for (size_t offset = 0; offset < size_; offset += blocks.back().size) {
    size_t end = std::min(round_up(offset + 1, kBlockSize), size_);
    const Piece& last = pieces_from(end - 1).front();
    if (last.offset < end && last.tensor && last.tensor.grain() > 1) {
      const size_t grain = packed_size(last.tensor.type(), last.tensor.grain());
      end = last.offset + std::min(round_up(end - last.offset, grain), last.size);
    }
    blocks.push_back({.offset = offset, .size = end - offset});
  }
  return blocks;
}

std::optional<FileRange> FileLayout::shareable_source(const Block& block) const {
  const Piece& piece = pieces_from(block.offset).front();
  const FileRange* range = piece.tensor ? piece.tensor.file_range() : nullptr;
  if (range == nullptr || block.offset < piece.offset || block.offset + block.size > piece.end()) return std::nullopt;
  const size_t offset = range->offset + block.offset - piece.offset;
  if (offset % kPageSize != 0 || block.offset % kPageSize != 0) return std::nullopt;
  return FileRange{.file = range->file, .offset = offset, .size = block.size};
}

void FileLayout::assemble(size_t offset, std::span<std::byte> target) const {
  for (const Piece& piece : pieces_from(offset)) {
    const size_t gap = std::min(std::max(piece.offset, offset) - offset, target.size());
    std::ranges::fill(target.first(gap), std::byte());
    if (gap == target.size()) return;
    const size_t skipped = offset + gap - piece.offset;
    const std::span part = target.subspan(gap, std::min(piece.size - skipped, target.size() - gap));
    if (piece.tensor) {
      piece.tensor.copy_to(part, skipped);
    } else {
      std::ranges::copy(std::as_bytes(std::span(piece.bytes)).subspan(skipped, part.size()), part.begin());
    }
    offset += gap + part.size();
    target = target.subspan(gap + part.size());
  }
}

void FileLayout::write_to(const OutputFile& file, size_t most_threads) const {
  file.reserve(size_);
  const std::vector<Block> all = blocks();
  std::vector<std::vector<std::byte>> buffers(threads_for(all, most_threads));
  const size_t largest = largest_size(all);
  in_parallel(all.size(), buffers.size(), [&](size_t index, size_t thread) {
    const Block& block = all[index];
    // Some file systems then share the pages between both files.
    if (const std::optional<FileRange> source = shareable_source(block)) return file.copy(block.offset, *source);
    std::vector<std::byte>& buffer = buffers[thread];
    buffer.reserve(largest);
    buffer.resize(std::max(buffer.size(), block.size));
    const std::span bytes = std::span(buffer).first(block.size);
    assemble(block.offset, bytes);
    file.write(block.offset, bytes);
  });
}

void FileLayout::write_to(std::span<std::byte> memory, size_t most_threads) const {
  prefer_huge_pages(memory.data(), memory.size());
  const std::vector<Block> all = blocks();
  in_parallel(all.size(), threads_for(all, most_threads), [&](size_t index, size_t /*thread*/) {
    assemble(all[index].offset, memory.subspan(all[index].offset, all[index].size));
  });
}

}  // namespace regraft::engine
