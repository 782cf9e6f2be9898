#include "engine/author/search.hpp"

#include <fmt/format.h>

#include <cmath>

#include "engine/author/blame.hpp"
#include "engine/author/notation.hpp"
#include "engine/graph/order.hpp"
#include "engine/match/matcher.hpp"
#include "grammar/diagnostics.hpp"

namespace regraft {

std::string Matches::json() const {
  using engine::json_text;
  std::vector<std::string> objects;
  for (const auto& [root, bindings] : found) {
    std::vector<std::string> members;
    members.reserve(bindings.size());
    for (const Binding& binding : bindings) members.push_back(json_text(binding.variable) + ": " + binding.json);
    objects.push_back(fmt::format("\n  {{\"op\": {}, \"node\": {}, \"bindings\": {{{}}}}}", json_text(root.op),
                                  json_text(root.name), fmt::join(members, ", ")));
  }
  return fmt::format("[{}{}]\n", fmt::join(objects, ","), found.empty() ? "" : "\n");
}

namespace engine {
namespace {

constexpr size_t kMostNamedNodes = 10;
constexpr size_t kMostListedElements = 64;

std::string json_of(const Knowledge& known, const Datum& datum) {
  if (datum.is<None>()) return "null";
  if (const auto* text = datum.get_if<std::string>()) return json_text(*text);
  if (const auto* items = datum.get_if<List>()) {
    std::vector<std::string> texts;
    for (const Datum& item : *items) texts.push_back(json_of(known, item));
    return fmt::format("[{}]", fmt::join(texts, ", "));
  }
  if (is_tensor(datum)) {
    const Tensor constant = known.constant(datum);
    const bool is_listed = constant && constant.count() <= kMostListedElements;
    return fmt::format(R"({{"name": {}, "type": {}{}}})",
                       datum.is<ValueId>() ? json_text(known.graph().name_of(datum.as<ValueId>())) : "null",
                       json_text(Notation().text(known.type(datum))),
                       is_listed ? ", \"elements\": " + json_of(known, known.items(datum)) : "");
  }
  const bool is_plain =
      datum.is<bool>() || datum.is<int64_t>() || (datum.is<double>() && std::isfinite(datum.as<double>()));
  return is_plain ? Notation().text(datum) : json_text(Notation().text(datum));
}

std::string listed(const std::vector<NodeName>& nodes) {
  std::vector<std::string> texts;
  for (const NodeName& node : std::span(nodes).first(std::min(nodes.size(), kMostNamedNodes)))
    texts.push_back(node.text);
  if (nodes.size() > texts.size()) texts.push_back(fmt::format("and {} more", nodes.size() - texts.size()));
  return fmt::to_string(fmt::join(texts, ", "));
}

}  // namespace

std::vector<NodeId> possible_roots(Graph& graph, const Variants& variants) {
  std::set<std::pair<std::string_view, std::string_view>> operators;
  for (const Variant& variant : variants) {
    for (const Declaration* each : variant.root->candidates)
      operators.emplace(each->family->domain, each->family->name);
  }
  std::vector<NodeId> roots;
  number_nodes(graph, [&](NodeId node) {
    if (operators.contains({graph[graph[node].op].domain, graph[graph[node].op].name})) roots.push_back(node);
  });
  return roots;
}

Matches find_matches(Editor& editor, const PatternBook& book, const Search& search) {
  const Graph& graph = editor.graph;
  const Knowledge& known = editor.inference.known();
  const Automaton automaton(book, std::array{&search.rule});
  Matcher matcher(book, editor.inference, editor.drafts, editor.observer);
  Automaton::Scratch scratch;
  Frame frame;
  Matches matches;
  for (const NodeId node : possible_roots(editor.graph, book[search.rule])) {
    if (editor.inference.declaration(node) == nullptr || graph[node].results.empty()) {
      matches.unseen.push_back(name_of(graph, node));
      continue;
    }
    editor.drafts.start_over(graph[node].region);
    const auto completes = [&](const Candidate& candidate) { return matcher.complete(candidate, node, frame); };
    if (std::ranges::none_of(automaton.candidates(editor.inference, graph[node].results[0], scratch), completes))
      continue;
    Match& match = matches.found.emplace_back(Match{name_of(graph, node)});
    for (const auto& [name, slot] : search.variables)
      match.bindings.push_back({std::string(name), detailed_text(known, frame[slot]), json_of(known, frame[slot])});
  }
  return matches;
}

void check_forbidden(Graph& graph, const Program& program, const PatternBook& book, const InputSizes& sizes) {
  if (program.forbidden.empty()) return;
  Editor editor(graph, program, sizes);
  std::vector<std::string> complaints;
  for (const Search& search : program.forbidden) {
    const Matches matches = find_matches(editor, book, search);
    const Origin& origin = search.rule.origin;
    const auto complain = [&](std::string_view words, const std::vector<NodeName>& nodes) {
      if (nodes.empty()) return;
      complaints.push_back(fmt::format("{} forbids {}, {} {}", place_of(*origin.source, origin.span),
                                       cited(origin.span), words, listed(nodes)));
    };
    std::vector<NodeName> roots;
    std::ranges::transform(matches.found, std::back_inserter(roots), &Match::root);
    complain("which is left at", roots);
    complain("which cannot be ruled out, because no declaration fits", matches.unseen);
  }
  if (!complaints.empty()) throw Error(fmt::to_string(fmt::join(complaints, "; ")));
}

}  // namespace engine
}  // namespace regraft
