#pragma once

#include <filesystem>

#include "engine/graph/graph.hpp"

// `read` throws an Error of one line that names the file, the place and the cause.
// `write` returns the size in bytes of the file and its data, which appear whole or not at all.
namespace regraft::engine {

namespace yaml {
Graph read(const std::filesystem::path& path);
size_t write(const Graph& graph, const std::filesystem::path& path);
}  // namespace yaml

namespace json {
Graph read(const std::filesystem::path& path);
size_t write(const Graph& graph, const std::filesystem::path& path);
}  // namespace json

}  // namespace regraft::engine
