#include "engine/formats/openvino/weights_file.hpp"

#include <algorithm>

namespace regraft::engine::openvino {

size_t WeightsFile::add(const Tensor& tensor) {
  const auto offset_in = [&](auto& offsets, const auto& key) {
    const auto [entry, is_new] = offsets.try_emplace(key);
    if (is_new) entry->second = layout_.append(tensor, std::max<size_t>(packed_size(tensor.type(), 1), 1));
    return entry->second;
  };
  const FileRange* range = tensor.file_range();
  if (range == nullptr) return offset_in(offsets_of_contents_, tensor);
  return offset_in(offsets_of_ranges_, std::tuple(range->file.get(), range->offset, range->size));
}

}  // namespace regraft::engine::openvino
