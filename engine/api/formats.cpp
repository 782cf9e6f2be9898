#include "engine/api/formats.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>

#include "engine/formats/onnx/onnx.hpp"
#include "engine/formats/openvino/openvino.hpp"
#include "engine/formats/text/text.hpp"
#include "engine/formats/yaml/yaml.hpp"
#include "engine/graph/names.hpp"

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

}  // namespace

const Format& format_of(const std::filesystem::path& path) {
  const auto has_extension = [&](const Format& format) {
    return boost::iequals(path.extension().string(), format.extension);
  };
  const auto* found = std::ranges::find_if(kFormats, has_extension);
  return found == kFormats.end() ? kFormats.front() : *found;
}

Graph read_any(const std::filesystem::path& path) {
  Graph graph = format_of(path).read(path);
  // A graph that was edited by hand may have values with no name, which those formats cannot refer to.
  if (graph.edited && std::ranges::count(kFormats, graph.dialect, &Format::dialect) > 0) make_names_unique(graph);
  return graph;
}

}  // namespace regraft::engine
