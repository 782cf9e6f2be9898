#pragma once

#include <filesystem>

#include "engine/formats/document/item.hpp"
#include "engine/formats/storage/input_files.hpp"
#include "engine/graph/graph.hpp"

namespace regraft::engine::document {

/// The `regraft` key of a file, which changes when an older reader would misread it.
inline constexpr int kSchemaVersion = 1;

/// One way to spell a document.
struct Notation {
  /// Is given UTF-8 with no byte-order mark, which it may respell line for line. Throws a Mistake.
  Item (*parse)(std::string& text);
  std::string (*emit)(const Item& model);
};

/// Throws an Error of one line that names the file, the place and the cause.
Graph read_graph(InputFiles& files, const Notation& notation);

/// The file and its data appear whole or not at all. Returns their size in bytes.
size_t write_graph(const Graph& graph, const std::filesystem::path& path, const InputFiles& inputs,
                   const Notation& notation);

}  // namespace regraft::engine::document
