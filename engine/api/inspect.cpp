#include <fmt/format.h>

#include <regraft/inspect.hpp>

#include "engine/api/model_state.hpp"
#include "engine/api/programs.hpp"
#include "engine/author/dot.hpp"
#include "engine/author/explain.hpp"
#include "engine/author/notation.hpp"
#include "engine/author/search.hpp"

namespace regraft {
namespace {

/// The rules for one question about a graph. Inference writes assumed shapes into the inputs, and this takes them back.
class Inquiry {
 public:
  Inquiry(engine::Graph& graph, const InspectOptions& options, std::optional<syntax::Source> query = {})
      : program(engine::load_with_built_in({.dialect = std::string(graph.dialect),
                                            .files = engine::read_sources(options.rule_files, options.rule_texts),
                                            .settings = options.parameters,
                                            .query = std::move(query)},
                                           options.natives)),
        book(*program),
        sizes{options.assumptions.input_shapes, options.assumptions.sizes},
        graph_(graph) {
    for (const engine::ValueId input : graph[graph.main()].inputs) stated_.emplace_back(input, graph[input].stated);
  }
  Inquiry(const Inquiry&) = delete;
  Inquiry& operator=(const Inquiry&) = delete;
  ~Inquiry() {
    for (const auto& [input, type] : stated_) graph_[input].stated = type;
  }

  std::shared_ptr<const engine::Program> program;
  engine::PatternBook book;
  engine::InputSizes sizes;

 private:
  engine::Graph& graph_;
  std::vector<std::pair<engine::ValueId, engine::TypeId>> stated_;
};

const engine::Rule& rule_named(const engine::Program& program, const std::string& name) {
  std::vector<std::string_view> names;
  for (const engine::Rule& rule : program.rules) {
    if (rule.name == name) return rule;
    names.push_back(rule.name);
  }
  throw Error(fmt::format("there is no rule {:?} among the built-in ones and the files given{}", name,
                          syntax::did_you_mean(name, names)));
}

auto naming_the_file(const Model::State& model, const auto& work) {
  model.inputs.check_unchanged();
  try {
    return work();
  } catch (const Error& error) {
    std::throw_with_nested(Error(fmt::format("{}: {}", model.path.string(), error.what())));
  }
}

engine::NodeId chosen_node(const engine::Graph& graph, const std::optional<std::string>& name) {
  return name ? engine::node_named(graph, *name) : engine::NodeId();
}

}  // namespace

Matches Inspector::match(const std::string& pattern) const {
  engine::Graph& graph = model_.state_->graph;
  const Inquiry inquiry(graph, options_, syntax::Source{"pattern", pattern});
  return naming_the_file(*model_.state_, [&] {
    engine::Editor editor(graph, *inquiry.program, inquiry.sizes);
    return find_matches(editor, inquiry.book, *inquiry.program->query);
  });
}

Explanation Inspector::explain(const std::string& rule, const std::optional<std::string>& node,
                               size_t most_misses) const {
  engine::Graph& graph = model_.state_->graph;
  const Inquiry inquiry(graph, options_);
  const engine::Rule& asked = rule_named(*inquiry.program, rule);
  return naming_the_file(*model_.state_, [&] {
    return engine::explain(graph, *inquiry.program, inquiry.book,
                           {asked, chosen_node(graph, node), most_misses, inquiry.sizes});
  });
}

std::string Inspector::dot(const std::optional<std::string>& around, size_t radius) const {
  engine::Graph& graph = model_.state_->graph;
  const Inquiry inquiry(graph, options_);
  return naming_the_file(*model_.state_, [&] {
    const engine::Editor editor(graph, *inquiry.program, inquiry.sizes);
    return dot_text(editor.inference.known(), chosen_node(graph, around), radius);
  });
}

}  // namespace regraft
