#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <tuple>

#include "engine/tensor/file_layout.hpp"

namespace regraft::engine::openvino {

/// The plan of a .bin. Tensors that shared their bytes go on doing so, and equal new ones come to.
class WeightsFile {
 public:
  /// Returns the tensor's offset.
  size_t add(const Tensor& tensor);
  [[nodiscard]] const FileLayout& layout() const { return layout_; }

 private:
  struct SampleHash {
    size_t operator()(const Tensor& tensor) const { return tensor.sample_hash(); }
  };

  FileLayout layout_;
  boost::unordered_flat_map<std::tuple<const MappedFile*, size_t, size_t>, size_t> offsets_of_ranges_;
  boost::unordered_flat_map<Tensor, size_t, SampleHash> offsets_of_contents_;
};

}  // namespace regraft::engine::openvino
