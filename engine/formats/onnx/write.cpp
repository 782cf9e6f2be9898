#include <fmt/format.h>

#include <algorithm>

#include "engine/formats/onnx/nesting.hpp"
#include "engine/formats/onnx/onnx.hpp"
#include "engine/formats/onnx/opsets.hpp"
#include "engine/formats/onnx/region_writer.hpp"
#include "engine/formats/onnx/source.hpp"
#include "regraft/error.hpp"

namespace regraft::engine::onnx {
namespace {

namespace fs = std::filesystem;

// The first in which a Constant holds bfloat16. It is for a model that imports no version of the default domain.
constexpr int kOpsetForConstants = 13;

/// The model and its data, with every size and offset known and no tensor read yet.
struct Plan {
  Encoding model;
  DataFile data;
};

bool is_as_read(const Graph& graph) { return !graph.edited && !graph.extra.empty(); }

std::span<const RegionId> functions_of(const Graph& graph) { return std::span(graph.roots()).subspan(1); }

void import_if_missing(std::vector<OpsetImport>& opsets, const OpsetImport& opset) {
  if (imported_version(opsets, opset.domain) == 0) opsets.push_back(opset);
}

/// A function's constants become nodes, which need the default domain.
std::vector<OpsetImport> function_opsets(const Graph& graph, RegionId function) {
  std::vector<OpsetImport> opsets = graph[function].opsets;
  if (std::ranges::any_of(graph[function].stored, [&](ValueId value) { return graph[value].alive; })) {
    const int version = imported_version(graph[graph.main()].opsets, "");
    import_if_missing(opsets, {.domain = "", .version = version > 0 ? version : kOpsetForConstants});
  }
  return opsets;
}

/// The main graph's, and what the functions have gained since they were read.
std::vector<OpsetImport> model_opsets(const Graph& graph) {
  std::vector<OpsetImport> opsets = graph[graph.main()].opsets;
  for (const RegionId function : functions_of(graph)) {
    const std::vector<OpsetImport> imports = function_opsets(graph, function);
    const size_t read = decode_extra<RegionExtra>(graph[function].extra).opsets.size();
    for (size_t position = read; position < imports.size(); ++position) import_if_missing(opsets, imports[position]);
  }
  return opsets;
}

bool is_lifted(const Graph& graph, RegionId root) {
  std::vector<OpsetImport> as_read;
  std::ranges::transform(decode_extra<RegionExtra>(graph[root].extra).opsets, std::back_inserter(as_read), read_opset);
  const int before = imported_version(as_read, "");
  return before > 0 && imported_version(graph[root].opsets, "") > before;
}

/// The file has one opset for all of a graph, and for the graphs that train it.
void check_opsets_agree(const Graph& graph, std::string_view leftovers) {
  if (is_lifted(graph, graph.main()) && !bytes_of(leftovers, model_proto::kTrainingInfo).empty())
    throw Malformed("its training graphs cannot be lifted to another opset");
  for (const NodeId id : graph.node_ids()) {
    const Node& node = graph[id];
    if (!node.alive || node.is_sink() || !graph[node.op].domain.empty()) continue;
    const int imported = imported_version(graph[graph.root_of(node.region)].opsets, "");
    if (imported > 0 && graph[node.op].version > imported) {
      throw Malformed(fmt::format("it is only partly lifted: {} is of opset {}, and its graph of opset {}",
                                  describe(graph, id), graph[node.op].version, imported));
    }
  }
}

/// What the file stated, unless the opset has risen and needs more.
int64_t ir_version_of(const Graph& graph, std::string_view leftovers, std::span<const OpsetImport> opsets) {
  const int64_t stated = integer_of(leftovers, model_proto::kIrVersion);
  int64_t version =
      stated > 0 ? stated : std::max(kIrWithOverridableInitializers, ir_version_for(imported_version(opsets, "")));
  for (const RegionId root : graph.roots()) {
    if (is_lifted(graph, root)) version = std::max(version, ir_version_for(imported_version(graph[root].opsets, "")));
  }
  return version;
}

Plan plan_with(const Graph& graph, const fs::path& path, Externals externals) {
  const std::string_view leftovers = decode_extra<ModelExtra>(graph.extra).leftovers;
  const std::vector<OpsetImport> opsets = model_opsets(graph);
  check_opsets_agree(graph, leftovers);

  Plan plan{.data = DataFile(path)};
  constexpr size_t kAmpleBytesPerNode = 128;
  plan.model.reserve(kAmpleBytesPerNode * graph.node_ids().size());
  WriteContext context{.graph = graph,
                       .tensors = TensorWriter(plan.data, externals),
                       .ir_version = ir_version_of(graph, leftovers, opsets),
                       .as_read = is_as_read(graph)};
  if (opsets.empty() && context.ir_version >= kIrWithOpsets) throw Malformed("the graph states no opset");
  Message::encode(plan.model, leftovers, [&](Message& model) {
    model.integer(model_proto::kIrVersion, context.ir_version);
    RegionWriter(context, graph.main()).write_graph(model, model_proto::kGraph);
    write_opsets(model, model_proto::kOpsetImport, opsets, decode_extra<RegionExtra>(graph[graph.main()].extra).opsets);
    for (const RegionId function : functions_of(graph)) {
      RegionWriter(context, function).write_function(model, function_opsets(graph, function));
    }
  });
  return plan;
}

Externals preferred_externals(const Graph& graph) {
  if (is_as_read(graph)) return Externals::as_read;
  return decode_extra<ModelExtra>(graph.extra).had_external_data ? Externals::large : Externals::none;
}

Plan make_plan(const Graph& graph, const fs::path& path, std::optional<Externals> chosen = {}) {
  try {
    Plan plan = plan_with(graph, path, chosen.value_or(preferred_externals(graph)));
    if (plan.model.size() > kLargestMessage && chosen == Externals::none) {
      throw Malformed("it would pass 2 GB, so it needs a file with external data");
    }
    if (plan.model.size() > kLargestMessage) plan = plan_with(graph, path, Externals::large);
    if (plan.model.size() > kLargestMessage) throw Malformed("it would pass 2 GB even without its large tensors");
    return plan;
  } catch (const Malformed& cause) {
    throw Error(fmt::format("{}: cannot be written: {}", path.string(), cause.what()));
  }
}

std::set<std::string> locations_in(const fs::path& model) {
  std::set<std::string> locations;
  InputFiles files(model);
  Source source(files);
  for_each_proto(Proto::model, source.bytes(), [&](Proto proto, std::string_view message) {
    source.reached(message);
    if (proto == Proto::tensor && is_external(message)) locations.emplace(external_entry(message, "location"));
  });
  return locations;
}

}  // namespace

size_t write(const Graph& graph, const fs::path& path, const InputFiles& inputs) {
  const Plan plan = make_plan(graph, path);
  return write_with_data(path, plan.model.layout(), plan.data, inputs, locations_in);
}

size_t write_with(const Graph& graph, const fs::path& path, const InputFiles& inputs, bool has_data_file) {
  const Plan plan = make_plan(graph, path, has_data_file ? Externals::large : Externals::none);
  return write_with_data(path, plan.model.layout(), plan.data, inputs, locations_in);
}

void write_to_memory(const Graph& graph, const fs::path& name, const std::function<std::byte*(size_t)>& allocate) {
  const Plan plan = make_plan(graph, name, Externals::none);
  plan.model.layout().write_to(std::span(allocate(plan.model.size()), plan.model.size()));
}

}  // namespace regraft::engine::onnx
