#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string_view>

#include "engine/base/mapped_file.hpp"

namespace regraft::engine {

/// A file that appears whole or not at all: it has a temporary name until `commit`, and is removed without one.
/// A link at its path is replaced, not followed. Every failure is an Error that names the file and the cause.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  [[nodiscard]] bool replaces_a_file() const { return replaces_a_file_; }

  /// Sets the size. What is never written reads as zeros.
  void reserve(size_t size) const;
  /// Several threads may write and copy at once.
  void write(size_t offset, std::span<const std::byte> bytes) const;
  /// The source's pages do not become resident.
  void copy(size_t offset, const FileRange& source) const;

  void sync() const;
  /// Gives the file its name. Where that replaces a file, it is synced first.
  void commit();

 private:
  [[noreturn]] void fail(int error) const;

  std::filesystem::path path_;
  std::filesystem::path temporary_;
  int descriptor_ = -1;
  bool replaces_a_file_ = false;
};

/// Writes a whole file through an OutputFile.
void write_file(const std::filesystem::path& path, std::string_view contents);

/// Removes a file if it can, unless a MappedFile in any process has it open.
void remove_unless_mapped(const std::filesystem::path& path);

}  // namespace regraft::engine
