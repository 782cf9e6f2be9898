#include "engine/rewrite/lifter.hpp"

#include <fmt/format.h>

#include <regraft/error.hpp>

#include "engine/native/registry.hpp"
#include "grammar/diagnostics.hpp"

namespace regraft::engine {
namespace {

constexpr std::string_view kOpaque =
    "rules cannot read one of its attributes, such as one that a function's caller sets";

bool is_before(const OpsetImport& import, int opset) { return import.domain.empty() && import.version == opset - 1; }

/// Pairs of a name and a value, for each default that depends on the node and that the node may rely on.
List computed_defaults(const DeclaredNode& view) {
  List pairs;
  for (const AttributeDeclaration& declared : view.declaration().attributes) {
    const Attribute* given = view.given(declared.name);
    if (declared.fallback.form != Expression::Form::literal && (given == nullptr || given->value.is<Unknown>()))
      pairs.emplace_back(List{std::string(declared.name), view.default_of(declared)});
  }
  return pairs;
}

std::string place_of(const Rule& rule) { return place_of(*rule.origin.source, rule.origin.span); }

}  // namespace

void check_not_past(const Graph& graph, int opset) {
  for (const RegionId root : graph.roots()) {
    for (const OpsetImport& import : graph[root].opsets) {
      if (!import.domain.empty() || import.version <= opset) continue;
      throw Error(fmt::format("{} is of opset {}, which cannot be lowered to {}",
                              root == graph.main() ? "it" : fmt::format("the function {:?}", graph[root].name),
                              import.version, opset));
    }
  }
}

bool Lifter::is_due() const {
  return std::ranges::any_of(graph_.roots(), [&](RegionId root) {
    return std::ranges::any_of(graph_[root].opsets, [&](const OpsetImport& each) { return is_before(each, opset_); });
  });
}

void Lifter::lift_the_rest() {
  for (const NodeId node : graph_.node_ids()) {
    if (graph_[node].alive && !graph_[node].is_sink() && precedes(graph_[graph_[node].op], opset_)) lift(node);
  }
  for (const RegionId root : graph_.roots()) {
    for (OpsetImport& import : graph_[root].opsets) {
      if (is_before(import, opset_)) import.version = opset_;
    }
  }
}

void Lifter::lift(NodeId node) {
  editor_.observer.begin(kLifting);
  Inference& inference = editor_.inference;
  const OperatorId old_op = graph_[node].op;
  const Declaration* declaration = inference.declaration_of(graph_[old_op]);
  if (declaration == nullptr) refuse(node, "the operator is not declared for that opset");
  const bool is_opaque = inference.declaration(node) == nullptr;
  if (is_opaque && !fits(graph_, node, *declaration, true)) refuse(node, "it does not fit its operator's declaration");
  if (!declaration->versions.contain(opset_))
    refuse(node, is_opaque ? kOpaque : "its operator's declaration ends there, and no rule replaces it");
  check_unchanged(node, *declaration);

  const DeclaredNode view(inference.known(), node, *declaration);
  List old_defaults = computed_defaults(view);
  graph_.set_operator(node, graph_.intern(Operator{.name = graph_[old_op].name, .version = opset_}));
  const List new_defaults = computed_defaults(view);
  std::erase_if(old_defaults, [&](const Datum& pair) { return std::ranges::count(new_defaults, pair) > 0; });
  if (old_defaults.empty() && fits(graph_, node, *declaration, true)) return;
  graph_.set_operator(node, old_op);
  if (is_opaque) refuse(node, kOpaque);
  respell(node, std::move(old_defaults));
}

void Lifter::check_unchanged(NodeId node, const Declaration& declaration) {
  if (changed_.empty()) return;
  if (editor_.inference.declaration(node) == nullptr || graph_[node].results.empty()) {
    const auto may_match = [&](const Candidate& candidate) {
      return std::ranges::count(candidate.variant->root->candidates, &declaration) > 0;
    };
    if (std::ranges::any_of(changed_.all(), may_match)) refuse(node, kOpaque);
    return;
  }
  for (const Candidate& candidate : changed_.candidates(editor_.inference, graph_[node].results[0], scratch_)) {
    editor_.drafts.start_over(graph_[node].region);
    if (matcher_.complete(candidate, node, frame_))
      refuse(node, fmt::format("{} forbids it there, and no rule replaces it", place_of(*candidate.rule)));
  }
}

void Lifter::respell(NodeId node, List attributes) {
  const DeclaredNode view = editor_.inference.view(node);
  const IdRange<ValueId> results = view.node().results;
  NodeRequest request{
      .family = view.declaration().family, .attributes = std::move(attributes), .result_count = results.size()};
  for (size_t position = 0; position < std::max(view.node().operands.size(), view.declaration().operands.size());
       ++position)
    request.operands.push_back(view.operand(position));
  for (const Attribute& attribute : view.given()) {
    if (!view.declaration().attribute(attribute.name)->twin)
      request.attributes.emplace_back(List{std::string(attribute.name), attribute.value});
  }

  Replacement replacement;
  editor_.drafts.start_over(view.node().region, opset_);
  try {
    const List built = editor_.drafts.build_node(request);
    graph_[graph_[built.front().as<ValueId>()].producer].extra = view.node().extra;
    for (size_t position = 0; position < results.size(); ++position) {
      if (graph_.is_needed(results[position])) replacement.add(results[position], built[position].as<ValueId>());
    }
  } catch (const Declined& declined) {
    refuse(node, fmt::format("it has to be spelled anew, but {}", declined.what()));
  }
  if (!editor_.replace(std::move(replacement), node)) refuse(node, "it has to be spelled anew, and cannot be replaced");
}

void Lifter::refuse(NodeId node, std::string_view cause) const {
  const RegionId root = graph_.root_of(graph_[node].region);
  throw Error(fmt::format("cannot lift {}{} from opset {} to {}: {}", describe(graph_, node),
                          root == graph_.main() ? "" : fmt::format(" in the function {:?}", graph_[root].name),
                          opset_ - 1, opset_, cause));
}

}  // namespace regraft::engine
