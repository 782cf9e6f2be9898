#pragma once

#include <filesystem>

#include "engine/formats/storage/input_files.hpp"
#include "engine/graph/graph.hpp"

namespace regraft::engine {

struct Format {
  std::string_view extension;
  std::string_view dialect;  ///< Empty for one that holds any.
  Graph (*read)(InputFiles& files);
  size_t (*write)(const Graph& graph, const std::filesystem::path& path, const InputFiles& inputs);
};

/// By the extension, in any case. One that is not known is ONNX, as is a cache's file that has none.
const Format& format_of(const std::filesystem::path& path);

/// As `format_of`, and throws an Error if that cannot hold the dialect.
const Format& format_for_writing(const std::filesystem::path& path, std::string_view dialect);

/// Reads by the extension. The graph is fit to be written in its dialect's own format, even with no pipeline between.
Graph read_any(InputFiles& files);

}  // namespace regraft::engine
