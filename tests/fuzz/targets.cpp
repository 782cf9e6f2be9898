#include "tests/fuzz/targets.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>
#include <random>

#include "engine/api/formats.hpp"
#include "engine/api/natives.hpp"
#include "engine/api/programs.hpp"
#include "engine/author/test_runner.hpp"
#include "engine/author/warnings.hpp"
#include "engine/pipeline/plan.hpp"
#include "tests/fuzz/validity.hpp"

namespace regraft::engine {
namespace {

namespace fs = std::filesystem;

/// The readers and writers take paths.
struct Scratch {
  Scratch() { fs::create_directory(path); }
  ~Scratch() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  fs::path path = fs::temp_directory_path() / fmt::format("regraft-fuzz-{}", ::getpid());
};

/// Whether `work` ends without an Error.
bool succeeds(const auto& work) {
  try {
    work();
    return true;
  } catch (const Error&) {
    return false;
  }
}

struct Auditor : Observer {
  Auditor(const Graph& watched, Trial& counted) : graph(watched), trial(counted) {}

  void replaced() override {
    // A rule that grows the graph without end would make this quadratic.
    constexpr size_t kMostChecked = 200;
    if (++trial.rewrites <= kMostChecked) check_validity(graph);
  }

  const Graph& graph;
  Trial& trial;
};

struct DefaultPipeline {
  DefaultPipeline(std::shared_ptr<const Program> loaded, Pipeline pipeline)
      : program(std::move(loaded)), book(*program), phases(plan_phases(std::move(pipeline), *program, book, {})) {}

  void run(Graph& graph, Trial& trial) const {
    Auditor auditor(graph, trial);
    Driver driver(graph, *program, book, {}, auditor);
    for (const Phase& phase : phases) driver.run(phase);
    driver.finish();
    check_validity(graph);
  }

  std::shared_ptr<const Program> program;
  PatternBook book;
  std::vector<Phase> phases;
};

/// The built-in rules are compiled once.
void optimize(Graph& graph, Trial& trial) {
  const auto compile = [](const std::string& dialect) {
    return DefaultPipeline(load_with_built_in({.dialect = dialect, .needless = {.upgrades = true}}),
                           load_pipeline("default", dialect, built_in_files()));
  };
  if (graph.dialect == "onnx") {
    static const DefaultPipeline onnx = compile("onnx");
    onnx.run(graph, trial);
  } else if (graph.dialect == "openvino") {
    static const DefaultPipeline openvino = compile("openvino");
    openvino.run(graph, trial);
  } else {
    compile(std::string(graph.dialect)).run(graph, trial);
  }
}

/// A writer may refuse a graph, but what it writes must be read again.
void write_and_read_back(const Graph& graph, const fs::path& path) {
  if (!succeeds([&] { format_of(path).write(graph, path, {}); })) return;
  try {
    InputFiles files(path);
    read_any(files);
  } catch (const Error& error) {
    throw BrokenPromise(fmt::format("what was written cannot be read: {}", error.what()));
  }
}

void forge_extras(Graph& graph, size_t seed) {
  std::minstd_rand random(seed);
  const auto forged = [&](std::string_view extra) {
    std::string bytes(extra);
    if (!bytes.empty() && random() % 4 == 0) bytes[random() % bytes.size()] = static_cast<char>(random());
    return graph.intern(bytes);
  };
  graph.extra = forged(graph.extra);
  for (const ValueId value : graph.value_ids()) graph[value].extra = graph.store(forged(graph.extra_of(value)));
  for (const NodeId id : graph.node_ids()) {
    Node& node = graph[id];
    node.extra = graph.store(forged(graph.extra_of(id)));
    if (node.is_sink()) graph[node.region].extra = forged(graph[node.region].extra);
  }
}

void save(const fs::path& path, std::string_view contents) { std::ofstream(path, std::ios::binary) << contents; }

Trial try_model(std::string_view input, const fs::path& model, const fs::path& weights) {
  const size_t end = weights.empty() ? std::string_view::npos : input.find('\0');
  save(model, input.substr(0, end));
  if (end != std::string_view::npos) save(weights, input.substr(end + 1));

  Trial trial;
  std::optional<Graph> graph;
  InputFiles files(model);
  trial.is_read = succeeds([&] { graph.emplace(read_any(files)); });
  if (!graph) return trial;
  const fs::path folder = model.parent_path();
  write_and_read_back(*graph, folder / ("copy" + model.extension().string()));
  if (!succeeds([&] { optimize(*graph, trial); })) return trial;
  write_and_read_back(*graph, folder / ("result" + model.extension().string()));
  // Any graph can become a graph file, and a graph file a model of its dialect.
  const bool is_native = !format_of(model).dialect.empty();
  if (is_native) write_and_read_back(*graph, folder / "result.graph");
  if (is_native || (graph->dialect != "onnx" && graph->dialect != "openvino")) return trial;
  const fs::path native = folder / (graph->dialect == "onnx" ? "result.onnx" : "result.xml");
  write_and_read_back(*graph, native);
  // Anyone can compute a checksum. The model need not be readable then, but writing it must be safe.
  forge_extras(*graph, std::hash<std::string_view>()(input));
  succeeds([&] { format_of(native).write(*graph, native, files); });
  return trial;
}

/// No file is built in, since compiling those would take most of each run. The seeds declare what they use.
Trial try_rules(std::string_view input, const fs::path& path) {
  static const auto natives = registry_with({});
  Trial trial;
  std::optional<DefaultPipeline> pipeline;
  trial.is_read = succeeds([&] {
    LoadRequest request{.files = {{path.string(), std::string(input)}}, .tests = syntax::Tests::parse};
    pipeline.emplace(load_program(std::move(request), *natives), Pipeline{.folds_elsewhere = true});
  });
  if (!pipeline) return trial;
  const Program& program = *pipeline->program;
  succeeds([&] { find_warnings(program, pipeline->book); });
  for (const RuleTest& test : program.tests) {
    run_test(program, pipeline->book, test);
    succeeds([&] {
      Graph graph = build_graph(program, test, *test.given);
      pipeline->run(graph, trial);
      write_and_read_back(graph, path.parent_path() / "result.graph");
    });
  }
  return trial;
}

}  // namespace

Trial try_input(std::string_view target, std::string_view input) {
  const Scratch scratch;
  const fs::path& folder = scratch.path;
  const fs::path data = folder / "in.data";
  if (target == "rules") return try_rules(input, folder / "in.rules");
  if (target == "onnx") return try_model(input, folder / "in.onnx", {});
  if (target == "ir") return try_model(input, folder / "in.xml", folder / "in.bin");
  if (target == "yaml") return try_model(input, folder / (input.starts_with('{') ? "in.json" : "in.yaml"), data);
  if (target == "text") return try_model(input, folder / "in.graph", data);
  throw std::invalid_argument(fmt::format("there is no target {:?}", target));
}

}  // namespace regraft::engine
