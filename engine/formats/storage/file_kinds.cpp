#include "engine/formats/storage/file_kinds.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <string>

namespace regraft::engine {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;
using Contents = std::string_view;

constexpr size_t kSearchedBytes = size_t{64} << 10U;
constexpr size_t kLargestLfsPointer = 1024;
constexpr std::string_view kLfsStart = "version https://git-lfs";
constexpr std::string_view kConvert = "convert it to ONNX or OpenVINO IR first";
constexpr std::string_view kExport = "export the model to ONNX first";
constexpr std::string_view kUnpack = "unpack it first";

constexpr FileKind kLfsPointer{"a Git LFS pointer", "`git lfs pull` fetches the file itself"};
constexpr FileKind kSavedModel{"a TensorFlow SavedModel", kConvert};
constexpr FileKind kOpenVinoWeights{"the weights of an OpenVINO model", "name the .xml beside it"};

bool has_at(Contents file, size_t offset, std::string_view mark) {
  return offset <= file.size() && file.substr(offset).starts_with(mark);
}

bool has_near_start(Contents file, std::string_view mark) {
  return file.substr(0, kSearchedBytes).find(mark) != Contents::npos;
}

/// A zip archive lists its members at its end.
bool is_zip_with(Contents file, std::string_view member) {
  if (!file.starts_with("PK\x03\x04")) return false;
  const Contents end = file.substr(file.size() - std::min(file.size(), kSearchedBytes));
  return has_near_start(file, member) || end.find(member) != Contents::npos;
}

/// The offset that follows a protobuf number.
size_t after_varint(Contents file, size_t offset) {
  constexpr size_t kLongest = 10;
  const size_t end = std::min(file.size(), offset + kLongest);
  while (offset < end && static_cast<signed char>(file[offset]) < 0) ++offset;
  return offset + 1;
}

/// Its first field is a node, which begins with a short name and then an operator.
bool is_graph_def(Contents file) {
  const size_t node = after_varint(file, 1);
  if (!file.starts_with('\x0a') || !has_at(file, node, "\x0a") || node + 1 >= file.size()) return false;
  return has_at(file, node + 2 + static_cast<unsigned char>(file[node + 1]), "\x12");
}

/// Version 1, and then a graph that begins with its description.
bool is_saved_model(Contents file) {
  return file.starts_with("\x08\x01\x12") && has_at(file, after_varint(file, 3), "\x0a");
}

bool is_pickle(Contents file) { return file.size() > 1 && file[0] == '\x80' && file[1] >= 2 && file[1] <= 5; }

bool is_web_page(Contents file) {
  file.remove_prefix(std::min(file.size(), file.substr(0, kSearchedBytes).find_first_not_of(" \t\r\n")));
  return boost::istarts_with(file, "<!doctype html") || boost::istarts_with(file, "<html");
}

struct Sign {
  bool (*is_in)(Contents file);
  FileKind kind;
};

constexpr auto kSigns = std::to_array<Sign>({
    {[](Contents file) { return file.starts_with(kLfsStart); }, kLfsPointer},
    // The size of the header comes first, and may look like any other mark.
    {[](Contents file) { return has_at(file, 4, "\0\0\0\0{\""sv); },
     {"a safetensors file, which holds weights and no graph", kExport}},
    {[](Contents file) { return is_zip_with(file, "data.pkl"); }, {"a PyTorch checkpoint (a zip archive)", kExport}},
    {[](Contents file) { return is_zip_with(file, "/archive_format"); }, {"an exported PyTorch program", kConvert}},
    {[](Contents file) { return is_zip_with(file, "model.weights."); }, {"a Keras model", kConvert}},
    {[](Contents file) { return is_zip_with(file, ""); }, {"a zip archive", kUnpack}},
    {[](Contents file) { return file.starts_with("\x1f\x8b"); }, {"compressed with gzip", kUnpack}},
    {[](Contents file) { return has_at(file, 1, "7zXZ"); }, {"compressed with xz", kUnpack}},
    {[](Contents file) { return file.starts_with("BZh"); }, {"compressed with bzip2", kUnpack}},
    {[](Contents file) { return file.starts_with("\x28\xb5\x2f\xfd"); }, {"compressed with zstd", kUnpack}},
    {[](Contents file) { return has_at(file, 257, "ustar"); }, {"a tar archive", kUnpack}},
    {[](Contents file) { return is_pickle(file) && has_near_start(file, "torch"); },
     {"a PyTorch checkpoint (a pickle)", kExport}},
    {is_pickle, {"a Python pickle", kExport}},
    {[](Contents file) { return file.starts_with("\x89HDF"); }, {"an HDF5 file, such as a Keras model", kConvert}},
    {[](Contents file) { return has_at(file, 4, "TFL3"); }, {"a TensorFlow Lite model", kConvert}},
    {is_saved_model, kSavedModel},
    {[](Contents file) { return is_graph_def(file) || file.starts_with("node {"); },
     {"a TensorFlow GraphDef", kConvert}},
    {[](Contents file) { return has_at(file, 4, "ORTM"); },
     {"in ONNX Runtime's own format", "use the ONNX model that it was made from"}},
    {[](Contents file) { return file.starts_with("GGUF"); },
     {"a GGUF file, which holds weights and no graph", kExport}},
    {is_web_page, {"a web page", "download the file that it shows"}},
    {[](Contents file) { return file.starts_with('<') && has_near_start(file, "<net "); },
     {"OpenVINO IR", "its name must end in .xml", ".xml"}},
    {[](Contents file) { return file.starts_with('\x08') && (has_at(file, 2, "\x12") || has_at(file, 2, ":")); },
     {"an ONNX model", "its name must end in .onnx", ".onnx"}},
    {[](Contents file) { return !file.starts_with('\x08') && has_near_start(file.substr(0, 16), "regraft"); },
     {"a graph file", "its name must end in .yaml, .yml, .json or .graph, as its syntax is", ".graph"}},
});

}  // namespace

const FileKind* kind_of_file(std::string_view contents, const fs::path& path) {
  const auto* found = std::ranges::find_if(kSigns, [&](const Sign& sign) { return sign.is_in(contents); });
  if (found != kSigns.end()) return &found->kind;
  std::error_code ignored;
  const bool has_xml = path.extension() == ".bin" && fs::exists(fs::path(path).replace_extension(".xml"), ignored);
  return has_xml ? &kOpenVinoWeights : nullptr;
}

const FileKind* kind_of_folder(const fs::path& path) {
  std::error_code ignored;
  const bool has_graph =
      fs::exists(path / "saved_model.pb", ignored) || fs::exists(path / "saved_model.pbtxt", ignored);
  return has_graph ? &kSavedModel : nullptr;
}

const FileKind* as_lfs_pointer(const MappedFile& file) {
  if (file.bytes().size() > kLargestLfsPointer) return nullptr;
  std::string text(file.bytes().size(), '\0');
  file.read(0, std::as_writable_bytes(std::span(text)));
  return text.starts_with(kLfsStart) ? &kLfsPointer : nullptr;
}

}  // namespace regraft::engine
