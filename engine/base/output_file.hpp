#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <span>
#include <string_view>

#include "engine/base/held_signals.hpp"
#include "engine/base/mapped_file.hpp"

namespace regraft::engine {

/// A file that appears whole or not at all. Until `commit` it has no name, or where the file system needs one, a
/// temporary name that goes with this object. A signal that would end the process first makes the writing fail.
/// A link at its path is replaced, not followed. Every failure is an Error that names the file and the cause.
class OutputFile {
 public:
  /// It gets the owner and permissions of the file at `peer`, if there is one.
  OutputFile(std::filesystem::path path, const std::filesystem::path& peer);
  explicit OutputFile(const std::filesystem::path& path) : OutputFile(path, path) {}
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Where it can be read until it has its name.
  [[nodiscard]] std::filesystem::path present_path() const;
  [[nodiscard]] bool replaces_a_file() const { return replaces_a_file_; }

  /// Sets the size. What is never written reads as zeros.
  void reserve(size_t size) const;
  /// Several threads may write and copy at once.
  void write(size_t offset, std::span<const std::byte> bytes) const;
  /// The source's pages do not become resident.
  void copy(size_t offset, const FileRange& source) const;

  /// Makes the contents outlast a power cut, and the name too once it is given.
  void sync();
  /// Gives the file its name. Where that replaces a file, it is synced first.
  void commit();
  /// As `commit`, but fails if the name is taken, as by another run.
  void commit_as_new();

 private:
  void open_unnamed(mode_t mode);
  /// `create` is given names until it succeeds, and sets errno if it does not.
  void take_temporary_name(const std::function<bool(const char*)>& create);
  [[nodiscard]] bool link_as(const char* name) const;
  void take_name(bool may_replace);
  void stop_if_signalled() const;
  [[noreturn]] void fail(int error) const;

  HeldSignals signals_;
  std::filesystem::path path_;
  std::filesystem::path temporary_;
  int descriptor_ = -1;
  bool replaces_a_file_ = false;
  bool is_synced_ = false;
};

/// Writes a whole file through an OutputFile.
void write_file(const std::filesystem::path& path, std::string_view contents);

/// Removes a file if it can, unless a MappedFile in any process has it open.
void remove_unless_mapped(const std::filesystem::path& path);

}  // namespace regraft::engine
