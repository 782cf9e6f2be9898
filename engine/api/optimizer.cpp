#include <fmt/format.h>

#include <regraft/optimizer.hpp>

#include "engine/api/model_state.hpp"
#include "engine/api/programs.hpp"
#include "engine/author/search.hpp"
#include "engine/author/tracer.hpp"
#include "engine/graph/opsets.hpp"
#include "engine/language/rule_files.hpp"
#include "engine/pipeline/plan.hpp"
#include "engine/rewrite/lifter.hpp"

namespace regraft {
namespace {

using namespace engine;  // NOLINT(google-build-using-namespace)

std::string why_untouched(const Operator& op, const Program& program, const Inference& inference) {
  if (inference.declaration_of(op) != nullptr) return "not as declared";
  if (!op.domain.empty()) return "foreign domain";
  if (op.version <= program.newest_opset.value_or(op.version)) return "not declared";
  return fmt::format("opset {} is newer than {}", op.version, *program.newest_opset);
}

/// Where a graph imports none, a rule may build operators of any.
int newest_opset_of(const Graph& graph) {
  int newest = 0;
  for (const RegionId root : graph.roots()) {
    newest = std::max(newest, find_opset(graph[root].opsets, "").value_or(Needless().opsets_after));
  }
  return newest;
}

auto untouched_nodes(const Graph& graph, const Program& program, const Inference& inference) {
  std::map<OperatorId, size_t> counts;
  for (const NodeId node : graph.node_ids()) {
    if (inference.declaration(node) == nullptr && graph[node].alive && !graph[node].is_sink()) ++counts[graph[node].op];
  }
  decltype(Report::untouched) untouched;
  for (const auto& [op, count] : counts)
    untouched[why_untouched(graph[op], program, inference)][qualified_name(graph[op])] += count;
  return untouched;
}

}  // namespace

struct Optimizer::Compiled {
  Compiled(std::shared_ptr<const Program> loaded, Pipeline pipeline, const RuleChoice& choice)
      : program(std::move(loaded)), book(*program), phases(plan_phases(std::move(pipeline), *program, book, choice)) {}

  void rewrite(engine::Graph& graph, const InputSizes& sizes, const Watch& watch, Report& report) const {
    Tracer tracer(graph, watch);
    Driver driver(graph, *program, book, sizes, tracer.if_needed());
    try {
      driver.lift(upgrades);
      for (const Phase& phase : phases) driver.run(phase);
    } catch (const Stopped&) {
      report.is_stopped = true;
    } catch (...) {
      driver.finish();
      throw;
    }
    tracer.finish(report);
    const Tally tally = driver.finish();
    for (const auto& [name, count] : tally.firings) report.rules.emplace(name, count);
    report.folded = tally.folded;
    report.merged = tally.merged;
    report.untouched = untouched_nodes(graph, *program, driver.inference());
  }

  std::shared_ptr<const Program> program;
  PatternBook book;
  std::vector<Phase> phases;
  std::optional<int> opset;
  std::vector<Upgrade> upgrades;
};

Optimizer::Optimizer(const std::string& dialect, const Options& options) : Optimizer(dialect, options, nullptr) {}
Optimizer::Optimizer(const Model& model, const Options& options) : Optimizer(model.dialect(), options, &model) {}

Optimizer::Optimizer(const std::string& dialect, const Options& options, const Model* model) {
  Pipeline pipeline = load_pipeline(options.pipeline, dialect, built_in_files());
  std::vector<std::filesystem::path> files = options.rule_files;
  files.insert(files.end(), pipeline.rule_files.begin(), pipeline.rule_files.end());
  const bool has_no_rules = files.empty() && options.rule_texts.empty() && options.pipeline == "default";
  if (const std::string hint = has_no_rules ? dialect_hint(dialect, built_in_files()) : ""; !hint.empty())
    throw Error(fmt::format("there are no rules for the dialect {:?}{}", dialect, hint));
  Needless needless{.rules = options.only_rule_files || pipeline.phases.empty(), .upgrades = !options.opset};
  if (model != nullptr) {
    needless.operators_but.emplace();
    for (const auto& [name, count] : model->operator_counts()) needless.operators_but->push_back(name);
    needless.opsets_after = std::max(newest_opset_of(model->state_->graph), options.opset.value_or(0));
  }
  auto program = load_with_built_in({.dialect = dialect,
                                     .files = read_sources(files, options.rule_texts),
                                     .settings = options.parameters,
                                     .needless = needless},
                                    options.natives);
  const RuleChoice choice{options.only_rule_files, options.disabled_rules};
  auto compiled = std::make_shared<Compiled>(std::move(program), std::move(pipeline), choice);
  compiled->opset = options.opset;
  if (options.opset) compiled->upgrades = plan_upgrades(*options.opset, *compiled->program, compiled->book, choice);
  for (Phase& phase : compiled->phases) phase.folds = phase.folds && options.folds;
  compiled_ = std::move(compiled);
}

Report Optimizer::run(Model& model, const Assumptions& assumptions, const Watch& watch) const try {
  model.state_->inputs.check_unchanged();
  Graph& graph = model.state_->graph;
  const Program& program = *compiled_->program;
  if (graph.dialect != program.dialect)
    throw Error(fmt::format("its dialect is {}, not {}", graph.dialect, program.dialect));
  if (compiled_->opset) check_not_past(graph, *compiled_->opset);
  model.state_->taken_names.reset();
  const InputSizes sizes{assumptions.input_shapes, assumptions.sizes};
  Report report{.model = model.state_->path.filename().string(), .operators_before = model.operator_counts()};
  if (!compiled_->phases.empty() || compiled_->opset || !sizes.shapes.empty() || !sizes.assumptions.empty())
    compiled_->rewrite(graph, sizes, watch, report);
  if (!report.is_stopped) check_forbidden(graph, program, compiled_->book, sizes);
  report.operators_after = model.operator_counts();
  return report;
} catch (const Cancelled&) {
  throw;
} catch (const Error& error) {
  model.state_->inputs.check_unchanged();
  std::throw_with_nested(Error(fmt::format("{}: {}", model.state_->path.string(), error.what())));
}

}  // namespace regraft
