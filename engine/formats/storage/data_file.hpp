#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <tuple>

#include "engine/formats/storage/input_files.hpp"
#include "engine/tensor/file_layout.hpp"

namespace regraft::engine {

/// The plan of the one file that takes a written model's external data.
class DataFile {
 public:
  /// Takes the first of `MODEL.data`, `MODEL.1.data` and so on that does not exist, since some model may use those.
  explicit DataFile(const std::filesystem::path& model);

  /// Returns the tensor's offset.
  size_t add(const Tensor& tensor);

  [[nodiscard]] bool is_used() const { return is_used_; }
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const FileLayout& layout() const { return layout_; }

 private:
  std::filesystem::path path_;
  FileLayout layout_;
  bool is_used_ = false;
  /// Tied weights share their bytes in the input, and go on doing so.
  std::map<std::tuple<const MappedFile*, size_t, size_t>, size_t> offsets_of_ranges_;
};

/// The data files that a model uses, as it names them. It may throw a std::runtime_error.
using ListDataFiles = std::function<std::set<std::string>(const std::filesystem::path& model)>;

/// Writes a model and its data, whole or not at all, and returns their size.
/// Then removes those data files of the model that it replaces which a DataFile would have named so.
size_t write_with_data(const std::filesystem::path& path, const FileLayout& model, const DataFile& data,
                       const InputFiles& inputs, const ListDataFiles& list_data_files);

}  // namespace regraft::engine
