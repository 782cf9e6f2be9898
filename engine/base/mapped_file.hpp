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
  ~MappedFile();
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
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
};

struct FileRange {
  std::shared_ptr<const MappedFile> file;
  size_t offset = 0;
  size_t size = 0;
};

}  // namespace regraft::engine
