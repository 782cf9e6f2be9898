#pragma once

#include <filesystem>

#include "engine/graph/graph.hpp"

namespace regraft::engine {

struct Format {
  std::string_view extension;
  std::string_view dialect;  ///< Empty for one that holds any.
  Graph (*read)(const std::filesystem::path& path);
  size_t (*write)(const Graph& graph, const std::filesystem::path& path);
};

/// By the extension, in any case. One that is not known is ONNX, as is a cache's file that has none.
const Format& format_of(const std::filesystem::path& path);

/// Reads by the extension. The graph is fit to be written in its dialect's own format, even with no pipeline between.
Graph read_any(const std::filesystem::path& path);

}  // namespace regraft::engine
