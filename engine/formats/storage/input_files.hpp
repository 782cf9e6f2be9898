#pragma once

#include <ctime>
#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <tuple>

#include "engine/base/mapped_file.hpp"

namespace regraft::engine {

struct FileKind;

/// The files of one model. A reader opens them through this, which keeps it within the model's folder, and a writer
/// asks whether they are still as they were. Every failure is an Error.
class InputFiles {
 public:
  InputFiles() = default;
  explicit InputFiles(std::filesystem::path model) : path_(std::move(model)) {}
  explicit InputFiles(std::shared_ptr<const MappedFile> in_memory)
      : path_(in_memory->path()), model_{std::move(in_memory)} {}

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// For a model whose tensors go on pointing into it.
  std::shared_ptr<const MappedFile> map_model();
  /// For one that is done with once it is read.
  std::string read_model();
  /// `location` starts at the model's folder, and the message of a failure starts with `location`.
  std::shared_ptr<const MappedFile> map_data(std::string_view location);
  /// For each tensor's place in a data file. Throws once they overlap so far that a small file would give a huge one.
  FileRange claim(FileRange range);

  [[nodiscard]] bool has_data() const { return !data_.empty(); }
  /// Of all that was opened, in bytes.
  [[nodiscard]] size_t size() const;
  /// Null if the model's file is of no kind that is known.
  [[nodiscard]] const FileKind* kind_of_model() const;

  /// Throws if a mapped file was written to, since what was taken from it may then be part old and part new.
  void check_unchanged() const;
  /// Whether the model would be another, were the file or link at `output` replaced.
  [[nodiscard]] bool is_model_at(const std::filesystem::path& output) const;
  /// The same of its data.
  [[nodiscard]] bool is_data_at(const std::filesystem::path& output) const;
  /// Throws if that is so.
  void refuse_as_output(const std::filesystem::path& output) const;

 private:
  struct Input {
    std::shared_ptr<const MappedFile> file;
    std::timespec modified{};

    static Input open(const std::filesystem::path& path);
    void check_unchanged() const;
  };

  std::filesystem::path path_;
  Input model_;
  size_t text_size_ = 0;
  std::map<std::filesystem::path, Input> data_;  ///< By real path.
  std::map<std::string, std::shared_ptr<const MappedFile>, std::less<>> data_by_location_;
  std::set<std::tuple<const MappedFile*, size_t, size_t>> claims_;
  std::map<const MappedFile*, size_t> claimed_;  ///< In bytes.
};

}  // namespace regraft::engine
