#include "engine/tensor/file_layout.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

namespace regraft::engine {
namespace {

// Smaller pieces are gathered, to save system calls.
constexpr size_t kLargePiece = size_t{64} << 10U;
constexpr size_t kGatheredSize = size_t{512} << 10U;
// What all threads together may hold while they compute, unless one tensor alone needs more.
constexpr size_t kMemoryBudget = size_t{128} << 20U;
constexpr size_t kMostThreads = 4;

/// The result, its source, and one intermediate if there are several steps.
size_t memory_to_compute(const Tensor& tensor) { return tensor.byte_size() * (tensor.recipe().steps > 1 ? 3 : 2); }

/// Takes bytes as an OutputFile does.
struct Memory {
  std::span<std::byte> all;

  void write(size_t offset, std::span<const std::byte> bytes) const { std::ranges::copy(bytes, all.data() + offset); }
  void copy(size_t offset, const FileRange& source) const {
    source.file->read(source.offset, all.subspan(offset, source.size));
  }
};

}  // namespace

/// One writing of a layout. The calling thread moves the bytes that exist while others begin on those to compute.
template <class Target>
class FileLayout::Stream {
 public:
  Stream(const std::vector<Piece>& pieces, const Target& file) : file_(file) {
    for (const Piece& piece : pieces) {
      const bool is_computed = piece.size >= kLargePiece && piece.tensor && piece.tensor.is_deferred();
      (is_computed ? computed_ : ready_).push_back(&piece);
      if (!is_computed) continue;
      largest_computed_ = std::max(largest_computed_, piece.size);
      memory_per_thread_ = std::max(memory_per_thread_, memory_to_compute(piece.tensor));
    }
  }

  void run() {
    const size_t threads = computing_threads();
    std::vector<std::future<void>> tasks;  // Destroying one waits for it, should this thread throw.
    tasks.reserve(threads);
    for (size_t started = 0; started < threads; ++started) tasks.push_back(std::async([this] { write_computed(); }));
    write_ready();
    for (std::future<void>& task : tasks) task.get();
  }

 private:
  [[nodiscard]] size_t computing_threads() const {
    if (computed_.empty()) return 0;
    const size_t cores = std::thread::hardware_concurrency();
    return std::max<size_t>(std::min({kMemoryBudget / memory_per_thread_, cores, kMostThreads, computed_.size()}), 1);
  }

  void write_computed() {
    const auto buffer = std::make_unique_for_overwrite<std::byte[]>(largest_computed_);  // NOLINT(*-avoid-c-arrays)
    for (size_t index = next_computed_++; index < computed_.size(); index = next_computed_++) {
      const Piece& piece = *computed_[index];
      const std::span bytes(buffer.get(), piece.size);
      piece.tensor.copy_to(bytes);
      file_.write(piece.offset, bytes);
    }
  }

  void write_ready() {
    for (const Piece* piece : ready_) {
      if (piece->size < kLargePiece) {
        gather(*piece);
      } else if (!piece->tensor) {
        file_.write(piece->offset, std::as_bytes(std::span(piece->bytes)));
      } else if (const FileRange* range = piece->tensor.file_range()) {
        file_.copy(piece->offset, *range);
      } else {
        const Bytes bytes = piece->tensor.bytes();
        file_.write(piece->offset, {bytes.data(), bytes.size()});
      }
    }
    flush();
  }

  void gather(const Piece& piece) {
    // A gap that is too small for a large piece is padding, which may be written over.
    const size_t gap = piece.offset - (gathered_offset_ + gathered_.size());
    if (gap >= kLargePiece || gathered_.size() >= kGatheredSize) {
      flush();
      gathered_offset_ = piece.offset;
    }
    gathered_.resize(piece.offset + piece.size - gathered_offset_);
    const std::span target = std::span(gathered_).last(piece.size);
    if (piece.tensor) {
      piece.tensor.copy_to(target);
    } else {
      std::ranges::copy(std::as_bytes(std::span(piece.bytes)), target.begin());
    }
  }

  void flush() {
    file_.write(gathered_offset_, gathered_);
    gathered_.clear();
  }

  const Target& file_;
  std::vector<const Piece*> ready_;
  std::vector<const Piece*> computed_;
  std::atomic<size_t> next_computed_ = 0;
  size_t largest_computed_ = 0;
  size_t memory_per_thread_ = 0;
  std::vector<std::byte> gathered_;
  size_t gathered_offset_ = 0;
};

void FileLayout::append(std::string_view bytes) {
  pieces_.push_back({.offset = size_, .size = bytes.size(), .bytes = bytes});
  size_ += bytes.size();
}

size_t FileLayout::append(Tensor tensor, size_t alignment) {
  const size_t offset = (size_ + alignment - 1) / alignment * alignment;
  const size_t size = tensor.byte_size();
  pieces_.push_back({.offset = offset, .size = size, .tensor = std::move(tensor)});
  size_ = offset + size;
  return offset;
}

void FileLayout::write_to(const OutputFile& file) const {
  file.reserve(size_);
  Stream<OutputFile>(pieces_, file).run();
}

void FileLayout::write_to(std::span<std::byte> memory) const {
  // Padding is not always written, and the memory need not be zeroed.
  size_t end = 0;
  for (const Piece& piece : pieces_) {
    std::ranges::fill(memory.subspan(end, piece.offset - end), std::byte());
    end = piece.offset + piece.size;
  }
  Stream<Memory>(pieces_, {memory}).run();
}

}  // namespace regraft::engine
