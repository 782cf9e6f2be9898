#pragma once

#include <string_view>

#include "engine/formats/onnx/extras.hpp"
#include "engine/formats/storage/data_file.hpp"

namespace regraft::engine::onnx {

/// Which tensors go to the data file.
enum class Externals : uint8_t { as_read, large, none };

class TensorWriter {
 public:
  TensorWriter(DataFile& data_file, Externals externals);

  /// Writes a TensorProto. `extra` is a TensorExtra, and `name` may be empty.
  void write(Message& parent, FieldNumber number, const Tensor& tensor, std::string_view extra,
             std::string_view name = {});

 private:
  [[nodiscard]] Storage choose_storage(const Tensor& tensor, Storage as_read) const;
  void write_reference(Message& out, const Tensor& tensor);

  DataFile& data_file_;
  std::string location_;
  Externals externals_;
};

}  // namespace regraft::engine::onnx
