#include "engine/formats/yaml/yaml.hpp"

#include "engine/formats/document/file.hpp"
#include "engine/formats/yaml/syntax.hpp"

namespace regraft::engine {

namespace fs = std::filesystem;

constexpr document::Notation kYaml{.parse = yaml::parse_yaml, .emit = yaml::emit_yaml};
constexpr document::Notation kJson{.parse = yaml::parse_json, .emit = yaml::emit_json};

Graph yaml::read(InputFiles& files) { return document::read_graph(files, kYaml); }
size_t yaml::write(const Graph& graph, const fs::path& path, const InputFiles& inputs) {
  return document::write_graph(graph, path, inputs, kYaml);
}

Graph json::read(InputFiles& files) { return document::read_graph(files, kJson); }
size_t json::write(const Graph& graph, const fs::path& path, const InputFiles& inputs) {
  return document::write_graph(graph, path, inputs, kJson);
}

}  // namespace regraft::engine
