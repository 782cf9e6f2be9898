#include <fmt/format.h>

#include "engine/api/formats.hpp"
#include "engine/api/model_state.hpp"
#include "engine/formats/text/text.hpp"

namespace regraft {

Model::Model(std::unique_ptr<State> state) : state_(std::move(state)) {}
Model::Model(Model&& other) noexcept = default;
Model& Model::operator=(Model&& other) noexcept = default;
Model::~Model() = default;

Model Model::read(const std::filesystem::path& path) {
  return Model(std::make_unique<State>(State{path, engine::read_any(path)}));
}

size_t Model::write(const std::filesystem::path& path) const {
  const engine::Format& format = engine::format_of(path);
  if (!format.dialect.empty() && format.dialect != dialect()) {
    throw Error(fmt::format("{}: such a file holds {} models, and this one is {}; choose another extension",
                            path.string(), format.dialect, dialect()));
  }
  return format.write(state_->graph, path);
}

std::string Model::dialect() const { return std::string(state_->graph.dialect); }
size_t Model::file_size() const { return state_->graph.file_size; }
std::string Model::text() const { return engine::text::print(state_->graph); }

std::map<std::string, size_t> Model::operator_counts() const {
  const engine::Graph& graph = state_->graph;
  std::map<engine::OperatorId, size_t> by_id;
  for (const engine::NodeId node : graph.node_ids()) {
    if (graph[node].alive && !graph[node].is_sink()) ++by_id[graph[node].op];
  }
  std::map<std::string, size_t> counts;
  for (const auto& [op, count] : by_id) counts[qualified_name(graph[op])] += count;
  return counts;
}

}  // namespace regraft
