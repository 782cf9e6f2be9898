#pragma once

#include <filesystem>

#include "engine/formats/storage/input_files.hpp"
#include "engine/graph/graph.hpp"

namespace regraft::engine::onnx {

/// Weights stay in their files. Throws an Error of one line that names the file and the cause.
Graph read(InputFiles& files);

/// The model and its data appear whole or not at all. Returns their size in bytes.
/// In an edited graph, every live value must have a name that is unique within its root.
size_t write(const Graph& graph, const std::filesystem::path& path, const InputFiles& inputs);
/// As `write`, with or without a data file, whatever the model came with.
size_t write_with(const Graph& graph, const std::filesystem::path& path, const InputFiles& inputs, bool has_data_file);
/// With no data file. `name` is for messages.
void write_to_memory(const Graph& graph, const std::filesystem::path& name,
                     const std::function<std::byte*(size_t)>& allocate);

}  // namespace regraft::engine::onnx
