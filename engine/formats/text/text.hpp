#pragma once

#include <filesystem>
#include <string>

#include "engine/formats/storage/input_files.hpp"
#include "engine/graph/graph.hpp"

namespace regraft::engine::text {

/// For people, in the syntax of rules: without large tensors' contents, or what only a format needs.
std::string print(const Graph& graph);

/// Throws an Error of one line that names the file, the place and the cause.
Graph read(InputFiles& files);

/// Writes all that the graph holds. The file and its data appear whole or not at all. Returns their size in bytes.
size_t write(const Graph& graph, const std::filesystem::path& path, const InputFiles& inputs);

}  // namespace regraft::engine::text
