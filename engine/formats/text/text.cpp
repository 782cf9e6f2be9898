#include "engine/formats/text/text.hpp"

#include "engine/formats/document/dump.hpp"
#include "engine/formats/document/file.hpp"
#include "engine/formats/text/syntax.hpp"

namespace regraft::engine::text {

constexpr document::Notation kNotation{.parse = parse, .emit = emit};

std::string print(const Graph& graph) { return emit(document::dump(graph, document::Detail::for_people)); }

Graph read(InputFiles& files) { return document::read_graph(files, kNotation); }

size_t write(const Graph& graph, const std::filesystem::path& path, const InputFiles& inputs) {
  return document::write_graph(graph, path, inputs, kNotation);
}

}  // namespace regraft::engine::text
