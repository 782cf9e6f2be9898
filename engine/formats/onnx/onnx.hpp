#pragma once

#include <filesystem>

#include "engine/graph/graph.hpp"

namespace regraft::engine::onnx {

/// Weights stay in their files. Throws an Error of one line that names the file and the cause.
Graph read(const std::filesystem::path& path);

/// The model and its data appear whole or not at all. Returns their size in bytes.
/// In an edited graph, every live value must have a name that is unique within its root.
size_t write(const Graph& graph, const std::filesystem::path& path);

}  // namespace regraft::engine::onnx
