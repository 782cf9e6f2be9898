#include "engine/formats/yaml/yaml.hpp"

#include "engine/formats/document/file.hpp"
#include "engine/formats/yaml/syntax.hpp"

namespace regraft::engine {

namespace fs = std::filesystem;

constexpr document::Notation kYaml{.parse = yaml::parse_yaml, .emit = yaml::emit_yaml};
constexpr document::Notation kJson{.parse = yaml::parse_json, .emit = yaml::emit_json};

Graph yaml::read(const fs::path& path) { return document::read_graph(path, kYaml); }
size_t yaml::write(const Graph& graph, const fs::path& path) { return document::write_graph(graph, path, kYaml); }

Graph json::read(const fs::path& path) { return document::read_graph(path, kJson); }
size_t json::write(const Graph& graph, const fs::path& path) { return document::write_graph(graph, path, kJson); }

}  // namespace regraft::engine
