#include "engine/formats/onnx/data_file.hpp"

#include <fmt/format.h>

#include <set>

#include "engine/formats/onnx/nesting.hpp"
#include "engine/formats/onnx/source.hpp"

namespace regraft::engine::onnx {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSuffix = ".data";
// Runtimes can map a tensor that starts on a page. From this size on, the padding is below 1%.
constexpr size_t kSmallestPageAligned = size_t{512} << 10U;
constexpr size_t kPageSize = 4096;
constexpr size_t kCacheLineSize = 64;

bool is_named_after(std::string_view location, std::string_view model_name) {
  if (!location.starts_with(model_name)) return false;
  std::string_view rest = location.substr(model_name.size());
  if (!rest.ends_with(kSuffix)) return false;
  rest.remove_suffix(kSuffix.size());
  return rest.empty() || (rest.starts_with('.') && rest.find_first_not_of("0123456789", 1) == std::string_view::npos);
}

std::set<std::string> locations_in(const fs::path& model) {
  std::set<std::string> locations;
  Source source(model);
  for_each_proto(Proto::model, source.bytes(), [&](Proto proto, std::string_view message) {
    source.reached(message);
    if (proto == Proto::tensor && is_external(message)) locations.emplace(external_entry(message, "location"));
  });
  return locations;
}

}  // namespace

DataFile::DataFile(const fs::path& model) : path_(fmt::format("{}{}", model.string(), kSuffix)) {
  std::error_code ignored;  // Creating the file reports what is wrong with its folder.
  for (int number = 1; fs::exists(fs::symlink_status(path_, ignored)); ++number) {
    path_ = fmt::format("{}.{}{}", model.string(), number, kSuffix);
  }
}

size_t DataFile::add(const Tensor& tensor) {
  is_used_ = true;
  const size_t alignment = tensor.byte_size() >= kSmallestPageAligned ? kPageSize : kCacheLineSize;
  const FileRange* range = tensor.file_range();
  if (range == nullptr) return layout_.append(tensor, alignment);
  const auto [entry, is_new] = offsets_of_ranges_.try_emplace({range->file.get(), range->offset, range->size});
  if (is_new) entry->second = layout_.append(tensor, alignment);
  return entry->second;
}

std::vector<fs::path> own_data_files(const fs::path& model) {
  try {
    if (!fs::is_regular_file(fs::symlink_status(model)) || fs::hard_link_count(model) > 1) return {};
    std::vector<fs::path> files;
    for (const std::string& location : locations_in(model)) {
      if (is_named_after(location, model.filename().string())) files.push_back(model.parent_path() / location);
    }
    return files;
  } catch (const std::runtime_error&) {
    return {};
  }
}

}  // namespace regraft::engine::onnx
