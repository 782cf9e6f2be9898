#pragma once

#include <filesystem>

#include "engine/formats/storage/input_files.hpp"
#include "engine/graph/graph.hpp"

namespace regraft::engine::openvino {

/// Reads IR 10 or 11 from an .xml file. Weights stay in the .bin beside it.
/// Throws an Error of one line that names the file, the place and the cause.
Graph read(InputFiles& files);

/// Writes the .xml and the .bin beside it, which never stand mismatched. Returns their size in bytes.
size_t write(const Graph& graph, const std::filesystem::path& path, const InputFiles& inputs);

}  // namespace regraft::engine::openvino
