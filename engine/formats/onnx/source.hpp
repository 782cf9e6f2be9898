#pragma once

#include <memory>
#include <memory_resource>
#include <optional>
#include <string>
#include <string_view>

#include "engine/formats/storage/input_files.hpp"

namespace regraft::engine::onnx {

bool is_external(std::string_view tensor);
/// One `external_data` entry of a TensorProto, or empty.
std::string_view external_entry(std::string_view tensor, std::string_view key);

/// The files of a model that is being read, and the memory for what is copied out of them.
class Source {
 public:
  /// Once the reading is done, `files` may go.
  explicit Source(InputFiles& files) : files_(files), model_(files.map_model()) {}

  [[nodiscard]] std::string_view bytes() const;
  /// Where some of `bytes()` lie.
  [[nodiscard]] FileRange range_of(std::string_view part) const;
  /// Gives back the pages before a part of `bytes()`. Touching a tensor's header maps up to 2 MB of the weights
  /// around it, so a reader that did not call this would end with much of the file resident.
  void reached(std::string_view part);
  /// A copy that lives as long as this object, and whose use maps no page of the file.
  std::string_view keep(std::string_view text);

  /// The bytes of an external TensorProto. Without a length there, they are `expected_size` or else all the rest.
  FileRange external_range(std::string_view tensor, std::optional<size_t> expected_size);
  /// Copies external data that will be part of the model itself, and so counts against its 2 GB.
  std::string load(const FileRange& range);
  [[nodiscard]] bool has_external_data() const { return files_.has_data(); }

 private:
  std::shared_ptr<const MappedFile> data_file(std::string_view location);

  InputFiles& files_;
  std::shared_ptr<const MappedFile> model_;
  size_t released_ = 0;
  size_t loaded_ = 0;
  std::pmr::monotonic_buffer_resource kept_;
};

}  // namespace regraft::engine::onnx
