#include "engine/api/formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>

#include "engine/formats/onnx/onnx.hpp"
#include "engine/formats/openvino/openvino.hpp"
#include "engine/formats/storage/file_kinds.hpp"
#include "engine/formats/text/text.hpp"
#include "engine/formats/yaml/yaml.hpp"
#include "engine/graph/names.hpp"
#include "grammar/diagnostics.hpp"
#include "regraft/error.hpp"

namespace regraft::engine {
namespace {

constexpr auto kFormats = std::to_array<Format>({
    {".onnx", "onnx", onnx::read, onnx::write},
    {".xml", "openvino", openvino::read, openvino::write},
    {".yaml", "", yaml::read, yaml::write},
    {".yml", "", yaml::read, yaml::write},
    {".json", "", json::read, json::write},
    {".graph", "", text::read, text::write},
});

/// Rules, and what other tools take to be ONNX in another encoding.
constexpr auto kTakenExtensions = std::to_array<std::string_view>(
    {".rules", ".ort", ".onnxtxt", ".onnxtext", ".onnxjson", ".textproto", ".prototxt", ".pbtxt", ".txtpb"});

/// Any unknown extension stands for ONNX, but not one that was meant as something else.
void refuse_misleading_name(const std::filesystem::path& path) {
  const std::string extension = boost::to_lower_copy(path.extension().string(), std::locale::classic());
  if (extension.empty() || std::ranges::count(kFormats, extension, &Format::extension) > 0) return;
  std::vector<std::string_view> others;
  for (const Format& format : std::span(kFormats).subspan(1)) others.push_back(format.extension.substr(1));
  const std::string hint = syntax::did_you_mean(std::string_view(extension).substr(1), others);
  if (!hint.empty() || std::ranges::count(kTakenExtensions, extension) > 0)
    throw Error(
        fmt::format("{}: no format that can be written has the extension `{}`{}", path.string(), extension, hint));
}

/// A file that cannot be read may be changing, or may never have been of this format.
Graph read_as(const Format& format, InputFiles& files) try { return format.read(files); } catch (const Error&) {
  files.check_unchanged();
  const FileKind* kind = files.kind_of_model();
  if (kind == nullptr || kind->extension == format.extension) throw;
  if (kind->extension == ".graph" && format.dialect.empty()) throw;  // Which of its spellings is not told apart.
  throw Error(fmt::format("{}: it is {}; {}", files.path().string(), kind->name, kind->advice));
}

}  // namespace

const Format& format_of(const std::filesystem::path& path) {
  const auto has_extension = [&](const Format& format) {
    return boost::iequals(path.extension().string(), format.extension);
  };
  const auto* found = std::ranges::find_if(kFormats, has_extension);
  return found == kFormats.end() ? kFormats.front() : *found;
}

const Format& format_for_writing(const std::filesystem::path& path, std::string_view dialect) {
  refuse_misleading_name(path);
  const auto holds_dialect = [&](const Format& format) { return format.dialect.empty() || format.dialect == dialect; };
  if (const Format& format = format_of(path); holds_dialect(format)) return format;
  std::vector<std::string_view> extensions;
  for (const Format& format : kFormats) {
    if (holds_dialect(format)) extensions.push_back(format.extension);
  }
  throw Error(fmt::format("{}: for a model of the dialect `{}`, the file's name must end in one of {}", path.string(),
                          dialect, fmt::join(extensions, ", ")));
}

Graph read_any(InputFiles& files) {
  Graph graph = read_as(format_of(files.path()), files);
  files.check_unchanged();
  graph.file_size = files.size();
  // A graph that was edited by hand may have values with no name, which those formats cannot refer to.
  if (graph.edited && std::ranges::count(kFormats, graph.dialect, &Format::dialect) > 0) make_names_unique(graph);
  return graph;
}

}  // namespace regraft::engine
