#include "engine/formats/storage/input_files.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>

#include "engine/base/confinement.hpp"
#include "engine/formats/storage/file_kinds.hpp"
#include "regraft/error.hpp"

namespace regraft::engine {
namespace {

namespace fs = std::filesystem;

constexpr int kMostLinks = 40;  // As many as Linux follows.
constexpr size_t kMostOverlap = 4;
constexpr size_t kOverlapOfAnyFile = size_t{8} << 20U;

fs::path find_data_file(const fs::path& model, std::string_view location) {
  const auto refuse = [&](std::string_view cause) { throw Error(fmt::format("{:?} {}", location, cause)); };
  if (location.find('\0') != std::string_view::npos) refuse("is no valid location");
  const fs::path relative(location);
  if (relative.is_absolute() || (!relative.empty() && *relative.lexically_normal().begin() == ".."))
    refuse("lies outside the model's folder");
  std::error_code error;
  fs::path real = fs::canonical(model.parent_path() / relative, error);
  if (error) refuse("cannot be opened: " + error.message());
  if (!is_in_reach_of(model, real)) refuse("leads outside the model's folder by a link; put the file itself there");
  return real;
}

/// Whether `name` is `path`, or one of the links that it leads through, or the file at their end.
bool leads_through(fs::path path, const fs::path& name) {
  std::error_code error;
  for (int links = 0; links <= kMostLinks && !error; ++links) {
    const fs::path folder = fs::absolute(path, error).parent_path();
    if (path.filename() == name.filename() && fs::equivalent(folder, fs::absolute(name).parent_path(), error))
      return true;
    path = folder / fs::read_symlink(path, error);
  }
  return false;
}

std::string_view characters_of(const MappedFile& file) {
  return {reinterpret_cast<const char*>(file.bytes().data()), file.bytes().size()};
}

struct stat status_of(const MappedFile& file) {
  struct stat status{};
  ::fstat(file.descriptor(), &status);
  return status;
}

}  // namespace

InputFiles::Input InputFiles::Input::open(const fs::path& path) {
  auto file = std::make_shared<const MappedFile>(path);
  return {file, status_of(*file).st_mtim};
}

void InputFiles::Input::check_unchanged() const {
  if (!file || file->is_in_memory()) return;
  const struct stat now = status_of(*file);
  const auto size = static_cast<size_t>(now.st_size);
  if (size == file->bytes().size() && now.st_mtim.tv_sec == modified.tv_sec && now.st_mtim.tv_nsec == modified.tv_nsec)
    return;
  throw Error(fmt::format("{}: it was {} while it was in use", file->path().string(),
                          size < file->bytes().size() ? "cut short" : "changed"));
}

std::shared_ptr<const MappedFile> InputFiles::map_model() {
  if (!model_.file) model_ = Input::open(path_);
  return model_.file;
}

std::string InputFiles::read_model() {
  const Input input = Input::open(path_);
  text_size_ = input.file->bytes().size();
  std::string text(text_size_, '\0');
  input.file->read(0, std::as_writable_bytes(std::span(text)));
  input.check_unchanged();
  return text;
}

std::shared_ptr<const MappedFile> InputFiles::map_data(std::string_view location) {
  if (const auto known = data_by_location_.find(location); known != data_by_location_.end()) return known->second;
  if (model_.file && model_.file->is_in_memory())
    throw Error(fmt::format("{:?} can be found only if the model is read from its path", location));
  const fs::path real = find_data_file(path_, location);
  auto found = data_.find(real);
  if (found == data_.end()) found = data_.emplace(real, Input::open(real)).first;
  // A few small tensors would fit into a pointer's text.
  if (const FileKind* pointer = as_lfs_pointer(*found->second.file))
    throw Error(fmt::format("{:?} is {}; {}", location, pointer->name, pointer->advice));
  return data_by_location_.emplace(location, found->second.file).first->second;
}

FileRange InputFiles::claim(FileRange range) {
  if (!claims_.emplace(range.file.get(), range.offset, range.size).second) return range;
  size_t& claimed = claimed_[range.file.get()];
  claimed += range.size;
  if (claimed <= kOverlapOfAnyFile + (kMostOverlap * range.file->bytes().size())) return range;
  throw Error(fmt::format("{}: the tensors in {:?} overlap, and together take over {} times its size", path_.string(),
                          range.file->path().filename().string(), kMostOverlap));
}

size_t InputFiles::size() const {
  size_t size = model_.file ? model_.file->bytes().size() : text_size_;
  for (const auto& [path, input] : data_) size += input.file->bytes().size();
  return size;
}

const FileKind* InputFiles::kind_of_model() const {
  if (model_.file) return kind_of_file(characters_of(*model_.file), path_);
  std::error_code ignored;
  if (fs::is_directory(path_, ignored)) return kind_of_folder(path_);
  return text_size_ > 0 ? kind_of_file(characters_of(MappedFile(path_)), path_) : nullptr;
}

void InputFiles::check_unchanged() const {
  model_.check_unchanged();
  for (const auto& [path, input] : data_) input.check_unchanged();
}

bool InputFiles::is_model_at(const fs::path& output) const { return leads_through(path_, output); }

bool InputFiles::is_data_at(const fs::path& output) const {
  return std::ranges::any_of(data_by_location_,
                             [&](const auto& data) { return leads_through(path_.parent_path() / data.first, output); });
}

void InputFiles::refuse_as_output(const fs::path& output) const {
  if (is_data_at(output))
    throw Error(fmt::format("{}: cannot be written: it holds the weights of {}", output.string(), path_.string()));
}

}  // namespace regraft::engine
