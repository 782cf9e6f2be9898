#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "engine/tensor/file_layout.hpp"

namespace regraft::engine::onnx {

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

/// The data files that replacing a model would orphan: those that it uses and that a DataFile would have named so.
/// None if it cannot be read, or if it lives on under another link.
std::vector<std::filesystem::path> own_data_files(const std::filesystem::path& model);

}  // namespace regraft::engine::onnx
