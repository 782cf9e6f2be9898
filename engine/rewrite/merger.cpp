#include "engine/rewrite/merger.hpp"

#include <xxhash.h>

#include <algorithm>

namespace regraft::engine {
namespace {

// Comparing each of more constants with one sample with all the others would take quadratic time.
constexpr size_t kMostAlike = 4;

size_t hash_of_contents(const Tensor& tensor, size_t hash) {
  if (tensor.type() == ElementType::string) return ~hash;  // Their sample is the whole.
  constexpr size_t kStep = size_t{1} << 16U;
  for (size_t offset = 0; offset < tensor.byte_size(); offset += kStep) {
    const Bytes bytes = tensor.bytes(offset, std::min(kStep, tensor.byte_size() - offset));
    hash = XXH3_64bits_withSeed(bytes.data(), bytes.size(), hash);
  }
  return hash;
}

}  // namespace

bool Merger::merge(NodeId node) {
  editor_.observer.begin(kMerging);
  for (const UseId use : graph_[node].operands) {
    const ValueId operand = graph_[use].value;
    if (operand && graph_[operand].kind == ValueKind::constant) merge_constant(operand);
  }
  const Declaration* declaration = editor_.inference.declaration(node);
  if (declaration == nullptr || !declaration->behaviour.is_pure) return false;
  return merge_node(node) ||
         std::ranges::any_of(graph_[node].results, [&](ValueId result) { return merge_symbolic(result); });
}

bool Merger::replace(Replacement replacement) {
  if (replacement.old_values.empty()) return false;
  editor_.drafts.start_over(graph_[replacement.old_values.front()].region);
  // Such a copy would only give way to another. Any other merge leaves one value fewer to compute, so merging ends.
  const auto is_only_a_name = [&](ValueId value) { return editor_.is_interface(value) && editor_.is_copy(value); };
  if (std::ranges::any_of(replacement.old_values, is_only_a_name)) return false;
  const bool is_merged = editor_.replace(std::move(replacement));
  count_ += is_merged ? 1 : 0;
  return is_merged;
}

void Merger::merge_constant(ValueId constant) {
  const Value& value = graph_[constant];
  if (std::exchange(listed_in_.grow_to(constant), value.region) == value.region) return;
  const size_t sample = boost::hash_value(std::pair(known_.hash_of(constant), value.region));
  if (constants_[sample].size() >= kMostAlike) {
    crowded_.insert(sample);
    for (const ValueId other : std::exchange(constants_[sample], {})) {
      if (graph_[other].alive) constants_[hash_of_contents(graph_.data_of(other), sample)].push_back(other);
    }
  }
  auto& alike = constants_[crowded_.contains(sample) ? hash_of_contents(graph_[value.data], sample) : sample];
  alike.erase(std::ranges::remove_if(alike, [&](ValueId other) { return !graph_[other].alive; }).begin(), alike.end());
  for (const ValueId other : alike) {
    if (other == constant || graph_[other].region != value.region || !are_equal(other, constant)) continue;
    if (replace({{constant}, {other}})) return;
    // This one is an output, so the other has to yield.
    replace({{other}, {constant}});
    break;
  }
  alike.push_back(constant);
}

bool Merger::are_equal(ValueId a, ValueId b) const {
  return known_.id_of(a) == known_.id_of(b) || graph_.data_of(a) == graph_.data_of(b);
}

Few<ValueId> Merger::canonical_operands(NodeId node) const {
  Few<ValueId> operands;
  for (const UseId use : graph_[node].operands) operands.push_back(graph_[use].value);
  while (!operands.empty() && !operands.back()) operands.pop_back();
  if (editor_.inference.declaration(node)->behaviour.is_commutative && operands.size() == 2)
    std::ranges::sort(operands);
  return operands;
}

size_t Merger::hash_of(NodeId node) const {
  const Node& own = graph_[node];
  size_t hash = boost::hash_value(std::tuple(own.op, own.region, own.results.size()));
  for (const ValueId operand : canonical_operands(node)) boost::hash_combine(hash, operand);
  const DeclaredNode view = editor_.inference.view(node);
  for (const AttributeDeclaration& attribute : view.declaration().attributes) {
    // Computing a default for every node would cost more than the rare merge that it finds.
    const bool is_at_hand =
        attribute.fallback.form == Expression::Form::literal || view.given(attribute.name) != nullptr;
    if (is_at_hand) boost::hash_combine(hash, view.attribute(attribute));
  }
  return hash;
}

bool Merger::are_same(NodeId a, NodeId b) const {
  const Node& first = graph_[a];
  const Node& second = graph_[b];
  if (!first.alive || first.op != second.op || first.region != second.region) return false;
  const auto kind = [&](ValueId result) { return graph_[result].kind; };
  if (!std::ranges::equal(first.results, second.results, {}, kind, kind) ||
      canonical_operands(a) != canonical_operands(b))
    return false;
  return std::ranges::all_of(editor_.inference.declaration(a)->attributes, [&](const AttributeDeclaration& attribute) {
    return editor_.inference.view(a).attribute(attribute) == editor_.inference.view(b).attribute(attribute);
  });
}

bool Merger::is_earlier(NodeId a, NodeId b) const { return turn_of(graph_, a) < turn_of(graph_, b); }

bool Merger::enter_as_only_reader(NodeId node) {
  ValueId newest;
  for (const UseId use : graph_[node].operands) {
    if (const ValueId operand = graph_[use].value; operand && (!newest || operand > newest)) newest = operand;
  }
  if (!newest) return false;
  Readers& readers = readers_.grow_to(newest);
  if (!readers.are_several && (!readers.first || readers.first == node || !graph_[readers.first].alive)) {
    readers.first = node;
    return true;
  }
  if (!std::exchange(readers.are_several, true)) {
    NodeId& listed = nodes_[hash_of(readers.first)];
    if (!listed || !graph_[listed].alive) listed = readers.first;
  }
  return false;
}

bool Merger::merge_node(NodeId node) {
  if (enter_as_only_reader(node)) return false;
  NodeId& kept = nodes_[hash_of(node)];
  if (!kept || kept == node || !are_same(kept, node)) {
    kept = node;
    return false;
  }
  const NodeId dropped = is_earlier(node, kept) ? std::exchange(kept, node) : node;
  Replacement replacement;
  for (size_t position = 0; position < graph_[node].results.size(); ++position) {
    const ValueId result = graph_[dropped].results[position];
    if (graph_.is_needed(result)) replacement.add(result, graph_[kept].results[position]);
  }
  return replace(std::move(replacement)) && dropped == node;
}

bool Merger::merge_symbolic(ValueId value) {
  const ValueFacts& facts = known_[value];
  const List* elements = facts.elements.get_if<List>();
  if (elements == nullptr || !graph_.is_needed(value) || std::ranges::any_of(*elements, &Datum::is<Unknown>))
    return false;
  const RegionId region = graph_[value].region;
  ValueId& kept = symbolic_[boost::hash_value(std::pair(region, known_.id_of(value)))];
  if (!kept || kept == value || !graph_[kept].alive || graph_[kept].region != region ||
      known_.differ(known_.id_of(kept), known_.id_of(value))) {
    kept = value;
    return false;
  }
  const ValueId dropped =
      is_earlier(graph_[value].producer, graph_[kept].producer) ? std::exchange(kept, value) : value;
  return graph_.is_needed(dropped) && replace({{dropped}, {kept}}) && !graph_[value].alive;
}

}  // namespace regraft::engine
