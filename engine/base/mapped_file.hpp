#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>

namespace regraft::engine {

/// A regular file, mapped read-only and kept open.
class MappedFile {
 public:
  /// Throws an Error that names the file and the cause.
  explicit MappedFile(std::filesystem::path path);
  /// Stands in for a file whose bytes are in memory already, for as long as `owner` lives. It has no descriptor.
  MappedFile(std::filesystem::path name, std::span<const std::byte> bytes, std::shared_ptr<const void> owner);
  ~MappedFile();
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] bool is_in_memory() const { return descriptor_ < 0; }
  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] std::span<const std::byte> bytes() const { return bytes_; }

  /// Copies bytes out without making their pages resident.
  void read(size_t offset, std::span<std::byte> target) const;
  /// Gives the pages of a range back to the system. They return when they are next read.
  void evict(size_t offset, size_t size) const;

 private:
  std::filesystem::path path_;
  int descriptor_ = -1;
  std::span<const std::byte> bytes_;
  std::shared_ptr<const void> owner_;
};

struct FileRange {
  std::shared_ptr<const MappedFile> file;
  size_t offset = 0;
  size_t size = 0;
};

}  // namespace regraft::engine
