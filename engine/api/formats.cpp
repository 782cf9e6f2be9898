#include "engine/api/formats.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>

#include "engine/formats/onnx/onnx.hpp"
#include "engine/formats/openvino/openvino.hpp"
#include "engine/formats/text/text.hpp"
#include "engine/formats/yaml/yaml.hpp"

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

}  // namespace regraft::engine
