#include "engine/formats/onnx/source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "engine/formats/onnx/wire.hpp"
#include "regraft/error.hpp"

namespace regraft::engine::onnx {
namespace {

constexpr size_t kReleaseStep = size_t{4} << 20U;
constexpr size_t kLoadedForAnyModel = size_t{8} << 20U;
constexpr size_t kMostCopies = 4;

/// Zero where the entry is absent.
size_t external_number(std::string_view tensor, std::string_view key) {
  const std::string_view text = external_entry(tensor, key);
  if (text.empty()) return 0;
  size_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) {
    throw Malformed(fmt::format("its external data has the {} {:?}, which is no size", key, text));
  }
  return number;
}

}  // namespace

bool is_external(std::string_view tensor) {
  return integer_of(tensor, tensor_proto::kDataLocation) == tensor_proto::kExternalLocation;
}

std::string_view external_entry(std::string_view tensor, std::string_view key) {
  std::string_view value;
  for (const Field& field : Fields(tensor)) {
    if (field.number == tensor_proto::kExternalData && bytes_of(field.bytes(), entry_proto::kKey) == key) {
      value = bytes_of(field.bytes(), entry_proto::kValue);
    }
  }
  return value;
}

std::string_view Source::bytes() const {
  return {reinterpret_cast<const char*>(model_->bytes().data()), model_->bytes().size()};
}

FileRange Source::range_of(std::string_view part) const {
  return {.file = model_, .offset = static_cast<size_t>(part.data() - bytes().data()), .size = part.size()};
}

void Source::reached(std::string_view part) {
  const size_t behind = static_cast<size_t>(part.data() - bytes().data()) / kReleaseStep * kReleaseStep;
  if (behind > released_) model_->evict(released_, behind - released_);
  released_ = behind;
}

std::string_view Source::keep(std::string_view text) {
  if (text.empty()) return {};
  auto* copy = static_cast<char*>(kept_.allocate(text.size(), 1));
  std::ranges::copy(text, copy);
  return {copy, text.size()};
}

FileRange Source::external_range(std::string_view tensor, std::optional<size_t> expected_size) {
  const std::string_view location = external_entry(tensor, "location");
  const auto file = data_file(location);
  const size_t file_size = file->bytes().size();
  const size_t offset = external_number(tensor, "offset");
  const size_t length = external_number(tensor, "length");
  const size_t rest = file_size - std::min(offset, file_size);
  const size_t size = length > 0 ? length : expected_size.value_or(rest);
  if (offset > file_size || size > rest) {
    throw Malformed(fmt::format("its data file {:?} is truncated: it has {} bytes, and {} are wanted at offset {}",
                                location, file_size, size, offset));
  }
  return files_.claim({.file = file, .offset = offset, .size = size});
}

std::string Source::load(const FileRange& range) {
  loaded_ += range.size;
  if (loaded_ > kLargestMessage) throw Malformed("over 2 GB of external data is sparse or of an unsupported type");
  if (loaded_ > kLoadedForAnyModel + (kMostCopies * files_.size()))
    throw Malformed("tensors that are sparse or of an unsupported type share their data too often");
  std::string data(range.size, '\0');
  range.file->read(range.offset, std::as_writable_bytes(std::span(data)));
  return data;
}

std::shared_ptr<const MappedFile> Source::data_file(std::string_view location) {
  if (location.empty()) throw Malformed("its external data has no valid location");
  try {
    return files_.map_data(location);
  } catch (const Error& error) {
    throw Malformed(fmt::format("its data file {}", error.what()));
  }
}

}  // namespace regraft::engine::onnx
