#include "engine/formats/storage/data_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "regraft/error.hpp"

namespace regraft::engine {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSuffix = ".data";
// Runtimes can map a tensor that starts on a page. From this size on, the padding is below 1%.
constexpr size_t kSmallestPageAligned = size_t{512} << 10U;
constexpr size_t kPageSize = 4096;
constexpr size_t kCacheLineSize = 64;

/// ONNX refuses a location with two dots in a row, wherever they stand.
std::string data_stem(const fs::path& model) {
  std::string stem = model.filename().string() + '.';
  for (size_t at = stem.find(".."); at != std::string::npos; at = stem.find("..", at)) stem[at] = '_';
  stem.pop_back();
  return stem;
}

bool is_named_after(std::string_view location, std::string_view model_name) {
  if (!location.starts_with(model_name)) return false;
  std::string_view rest = location.substr(model_name.size());
  if (!rest.ends_with(kSuffix)) return false;
  rest.remove_suffix(kSuffix.size());
  return rest.empty() || (rest.starts_with('.') && rest.find_first_not_of("0123456789", 1) == std::string_view::npos);
}

/// The data files that replacing a model would orphan. None if it cannot be read, or lives on under another link.
std::vector<fs::path> own_data_files(const fs::path& model, const ListDataFiles& list_data_files) {
  try {
    if (!fs::is_regular_file(fs::symlink_status(model)) || fs::hard_link_count(model) > 1) return {};
    std::vector<fs::path> files;
    for (const std::string& location : list_data_files(model)) {
      if (is_named_after(location, data_stem(model))) files.push_back(model.parent_path() / location);
    }
    return files;
  } catch (const std::runtime_error&) {
    return {};
  }
}

/// The model gets its name last, so that it never refers to data that is not there.
void commit_with_data(OutputFile& model, const DataFile& data, const InputFiles& inputs) {
  OutputFile file(data.path(), model.path());
  data.layout().write_to(file);
  inputs.check_unchanged();
  if (model.replaces_a_file()) {
    file.sync();
    model.sync();
  }
  file.commit_as_new();
  try {
    model.commit();
  } catch (const Error&) {
    remove_unless_mapped(data.path());
    throw;
  }
}

}  // namespace

DataFile::DataFile(const fs::path& model)
    : path_(model.parent_path() / fmt::format("{}{}", data_stem(model), kSuffix)) {
  std::error_code ignored;  // Creating the file reports what is wrong with its folder.
  for (int number = 1; fs::exists(fs::symlink_status(path_, ignored)); ++number) {
    path_.replace_filename(fmt::format("{}.{}{}", data_stem(model), number, kSuffix));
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

size_t write_with_data(const fs::path& path, const FileLayout& model, const DataFile& data, const InputFiles& inputs,
                       const ListDataFiles& list_data_files) {
  inputs.refuse_as_output(path);
  OutputFile file(path);
  const std::vector<fs::path> orphans = own_data_files(path, list_data_files);
  model.write_to(file);
  if (data.is_used()) {
    commit_with_data(file, data, inputs);
  } else {
    inputs.check_unchanged();
    file.commit();
  }
  for (const fs::path& orphan : orphans) {
    // The old model's data may have been missing, which left its name free.
    if (orphan.filename() != data.path().filename()) remove_unless_mapped(orphan);
  }
  return model.size() + data.layout().size();
}

}  // namespace regraft::engine
