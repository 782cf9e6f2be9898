#include <fmt/format.h>

#include "engine/api/formats.hpp"
#include "engine/api/model_state.hpp"
#include "engine/formats/onnx/onnx.hpp"
#include "engine/formats/text/text.hpp"

namespace regraft {
namespace {

constexpr std::string_view kInMemory = "<model>";

std::unique_ptr<Model::State> state_from(engine::InputFiles files) {
  engine::Graph graph = engine::read_any(files);
  return std::make_unique<Model::State>(Model::State{files.path(), std::move(graph), std::move(files)});
}

}  // namespace

Model::Model(const std::string& dialect, int opset)
    : Model(std::make_unique<State>(State{kInMemory, engine::Graph(dialect)})) {
  state_->graph[state_->graph.main()].opsets.push_back({"", opset});
  state_->graph.edited = true;
}

Model::Model(std::unique_ptr<State> state) : state_(std::move(state)) {}
Model::Model(Model&& other) noexcept = default;
Model& Model::operator=(Model&& other) noexcept = default;
Model::~Model() = default;

Model Model::read(const std::filesystem::path& path) { return Model(state_from(engine::InputFiles(path))); }

size_t Model::write(const std::filesystem::path& path, ExternalData external_data) const {
  const engine::Format& format = engine::format_for_writing(path, dialect());
  if (external_data != ExternalData::automatic && format.dialect != "onnx")
    throw Error(fmt::format("{}: only ONNX files have a choice of external data", path.string()));
  // The writers check the inputs last of all, while the new files still have no names.
  state_->inputs.check_unchanged();
  try {
    if (external_data == ExternalData::automatic) return format.write(state_->graph, path, state_->inputs);
    return engine::onnx::write_with(state_->graph, path, state_->inputs, external_data == ExternalData::always);
  } catch (const Error&) {
    state_->inputs.check_unchanged();
    throw;
  }
}

Model Model::from_bytes(std::span<const std::byte> bytes, std::shared_ptr<const void> owner) {
  auto file = std::make_shared<const engine::MappedFile>(kInMemory, bytes, std::move(owner));
  return Model(state_from(engine::InputFiles(std::move(file))));
}

Model Model::from_bytes(std::string bytes) {
  const auto owner = std::make_shared<const std::string>(std::move(bytes));
  return from_bytes(std::as_bytes(std::span(*owner)), owner);
}

void Model::to_bytes(const std::function<std::byte*(size_t)>& allocate) const {
  if (dialect() != "onnx") {
    throw Error(fmt::format("{}: only ONNX models become bytes, and this one is {}", state_->path.string(), dialect()));
  }
  state_->inputs.check_unchanged();
  engine::onnx::write_to_memory(state_->graph, state_->path, allocate);
  state_->inputs.check_unchanged();
}

std::string Model::to_bytes() const {
  std::string bytes;
  to_bytes([&](size_t size) {
    bytes.resize(size);
    return reinterpret_cast<std::byte*>(bytes.data());
  });
  return bytes;
}

std::string Model::dialect() const { return std::string(state_->graph.dialect); }
size_t Model::file_size() const { return state_->graph.file_size; }

std::string Model::text() const {
  state_->inputs.check_unchanged();
  return engine::text::print(state_->graph);
}

std::map<std::string, size_t> Model::operator_counts() const {
  const engine::Graph& graph = state_->graph;
  std::map<std::string, size_t> counts;
  for (const engine::OperatorId op : graph.operator_ids()) {
    if (graph.count_of(op) > 0) counts[qualified_name(graph[op])] += graph.count_of(op);
  }
  return counts;
}

}  // namespace regraft
