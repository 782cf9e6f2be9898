#pragma once

#include <filesystem>

#include "engine/formats/storage/input_files.hpp"
#include "engine/graph/graph.hpp"

// `read` throws an Error of one line that names the file, the place and the cause.
// `write` returns the size in bytes of the file and its data, which appear whole or not at all.
namespace regraft::engine {

namespace yaml {
Graph read(InputFiles& files);
size_t write(const Graph& graph, const std::filesystem::path& path, const InputFiles& inputs);
}  // namespace yaml

namespace json {
Graph read(InputFiles& files);
size_t write(const Graph& graph, const std::filesystem::path& path, const InputFiles& inputs);
}  // namespace json

}  // namespace regraft::engine
