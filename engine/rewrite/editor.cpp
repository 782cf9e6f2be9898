#include "engine/rewrite/editor.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>

#include "engine/graph/order.hpp"
#include "engine/native/registry.hpp"

namespace regraft::engine {
namespace {

// Losing one reader of more than these changes no match, and revisiting them all each time would be quadratic.
constexpr uint32_t kMostRevisitedReaders = 16;

}  // namespace

void Replacement::add(ValueId old_value, ValueId new_value) {
  if (old_value == new_value) return;
  old_values.push_back(old_value);
  new_values.push_back(new_value);
}

Editor::Editor(Graph& edited, const Program& program, const InputSizes& sizes, Observer& watching)
    : graph(edited),
      observer(watching),
      inference(edited, program, sizes),
      drafts(edited, inference),
      worklist(edited),
      budget(edited),
      identity_(program.identity) {
  inference.infer_all();
  for (const NodeId node : graph.node_ids()) has_effects_ = has_effects_ || has_effect(node);
}

int64_t Editor::growth_of(const Replacement& replacement) const {
  if (drafts.empty()) return 0;
  const Needs needs = drafts.needs_of(replacement.new_values);
  const int64_t added = budget.size_of(needs);
  return added <= kNegligibleGrowth ? added : added - budget.freed_by(replacement.old_values, needs);
}

bool Editor::replace(Replacement& replacement, NodeId root) {
  const Few<ValueId>& old_values = replacement.old_values;
  const auto has_name_to_keep = [&](ValueId value) { return is_interface(value); };
  if (old_values.empty() || (std::ranges::any_of(old_values, has_name_to_keep) && !keep_names(replacement)))
    return false;
  const Needs needs = drafts.needs_of(replacement.new_values);
  if (!is_possible(replacement, needs, root) || strands_an_effect(replacement, needs)) return false;
  observer.replacing(replacement, needs);

  for (const ValueId value : old_values) released_.push_back(value);
  for (const RegionId body : drafts.inlined()) {
    for (const NodeId node : graph[body].nodes) worklist.add(node, reach);
    for (const ValueId stored : graph[body].stored) worklist.add_readers(stored, 0);
    std::ranges::copy(graph.outputs(body), std::back_inserter(released_));
    graph.set_outputs(body, {});
    graph.hoist(body);
  }
  if (!drafts.empty()) attach(replacement, needs);
  for (size_t pair = 0; pair < old_values.size(); ++pair) redirect(old_values[pair], replacement.new_values[pair]);
  // The new value of an old one that nothing read is unread in its turn.
  std::ranges::copy_if(replacement.new_values, std::back_inserter(released_),
                       [&](ValueId value) { return !graph.is_needed(value); });
  release({old_values.data(), old_values.size()});
  drafts.start_over({});
  observer.replaced();
  return true;
}

bool Editor::is_interface(ValueId value) const {
  const Value& own = graph[value];
  return own.pinned || (own.sink_use_count > 0 && std::ranges::count(drafts.inlined(), own.region) == 0);
}

bool Editor::is_copy(ValueId value) const {
  const Declaration* declaration = inference.declaration(graph[value].producer);
  return declaration != nullptr && declaration->behaviour.is_identity;
}

/// Puts the identity operator before each new value that has to take a name and cannot.
bool Editor::keep_names(Replacement& replacement) {
  boost::unordered_flat_set<ValueId> renamed;
  for (size_t pair = 0; pair < replacement.old_values.size(); ++pair) {
    const Value& old_value = graph[replacement.old_values[pair]];
    ValueId& new_id = replacement.new_values[pair];
    if (!is_interface(replacement.old_values[pair])) continue;
    const Value& new_value = graph[new_id];
    const bool is_near =
        new_value.region == old_value.region || std::ranges::count(drafts.inlined(), new_value.region) > 0;
    const bool is_free = !new_value.alive || (new_value.kind == ValueKind::result && is_near && !is_interface(new_id));
    if ((is_free && renamed.insert(new_id).second) || (identity_ == nullptr && !old_value.pinned)) continue;

    const bool is_same_again = is_copy(replacement.old_values[pair]) && graph.operand(old_value.producer, 0) == new_id;
    if (identity_ == nullptr || is_same_again || old_value.kind != ValueKind::result) return false;
    try {
      new_id = drafts.build_node({.family = identity_, .operands = {new_id}, .result_count = 1}).front().as<ValueId>();
    } catch (const Declined&) {
      return false;
    }
  }
  return true;
}

inline bool Editor::is_possible(const Replacement& replacement, const Needs& needs, NodeId root) const {
  const RegionId region = graph[replacement.old_values.front()].region;
  const auto is_visible = [&](ValueId value) {
    return graph.encloses(graph[value].region, region) || std::ranges::count(drafts.inlined(), graph[value].region) > 0;
  };
  if (!std::ranges::all_of(needs.live, is_visible) || closes_cycle(replacement, needs)) return false;

  if (needs.nodes.empty() && drafts.inlined().empty()) return true;
  // A body has one owner, so it can be taken once, and only from a node that goes.
  std::vector<RegionId> taken = drafts.inlined();
  for (const NodeId node : needs.nodes) std::ranges::copy(graph.bodies(node), std::back_inserter(taken));
  if (taken.empty()) return true;
  const auto goes = [&](ValueId result) {
    return !graph.is_needed(result) || std::ranges::count(replacement.old_values, result) > 0;
  };
  const auto is_taken_once = [&](RegionId body) {
    return graph[body].owner == root && std::ranges::count(taken, body) == 1;
  };
  return std::ranges::all_of(taken, is_taken_once) && std::ranges::all_of(graph[root].results, goes);
}

bool Editor::has_effect(NodeId node) const {
  const Declaration* declaration = inference.declaration(node);
  return declaration != nullptr && declaration->behaviour.has_effect;
}

/// In itself, or in a body.
bool Editor::holds_effect(NodeId node) const {
  const auto holds = [&](NodeId inner) { return graph[inner].alive && holds_effect(inner); };
  return has_effect(node) || std::ranges::any_of(graph.bodies(node), [&](RegionId body) {
           return std::ranges::any_of(graph[body].nodes, holds);
         });
}

bool Editor::makes_any(NodeId node, std::span<const ValueId> values) const {
  return std::ranges::any_of(values, [&](ValueId value) { return graph[value].producer == node; });
}

/// Whether a node with an effect would lose its last reader on the side. A runtime that finds nodes by their readers
/// would miss it.
bool Editor::strands_an_effect(const Replacement& replacement, const Needs& needs) const {
  if (!has_effects_) return false;
  return std::ranges::any_of(Unread(graph, replacement.old_values, needs).nodes, [&](NodeId node) {
    return holds_effect(node) && !makes_any(node, {replacement.old_values.data(), replacement.old_values.size()});
  });
}

inline bool Editor::closes_cycle(const Replacement& replacement, const Needs& needs) const {
  // If each new value can come before its old one, the order stays topological, whichever of them read each other.
  place(needs, 0);
  const auto comes_before = [&](ValueId new_value, ValueId old_value) {
    return !graph[new_value].producer || order_of(graph, new_value) < order_of(graph, old_value);
  };
  return !std::ranges::equal(replacement.new_values, replacement.old_values, comes_before) &&
         depends_on(graph, needs.live, replacement.old_values);
}

inline void Editor::place(const Needs& needs, uint32_t earliest) const {
  for (const NodeId node : needs.nodes) {
    uint32_t order = earliest;
    for (const UseId use : graph[node].operands) {
      if (graph[use].value) order = std::max(order, order_of(graph, graph[use].value));
    }
    graph[node].order = order;
  }
}

void Editor::attach(const Replacement& replacement, const Needs& needs) {
  budget.record(budget.size_of(needs));
  drafts.attach(needs);
  const auto order = [&](ValueId value) { return order_of(graph, value); };
  place(needs, order(std::ranges::min(replacement.old_values, {}, order)));
  for (const NodeId node : needs.nodes) {
    worklist.add(node, reach);
    has_effects_ = has_effects_ || has_effect(node);
  }
}

inline void Editor::redirect(ValueId old_id, ValueId new_id) {
  Value& old_value = graph[old_id];
  Value& new_value = graph[new_id];
  const bool can_take_name = new_value.kind != ValueKind::input && !new_value.pinned && new_value.sink_use_count == 0;
  if (can_take_name && (!new_value.name || is_interface(old_id))) {
    new_value.name = std::exchange(old_value.name, {});
    new_value.stated = old_value.stated;
    new_value.pinned = std::exchange(old_value.pinned, false);
    if (old_value.producer && new_value.producer && !graph[new_value.producer].name) {
      graph[new_value.producer].name = graph[old_value.producer].name;
    }
  }
  if (const uint32_t order = order_of(graph, new_id); order > order_of(graph, old_id))
    delay_readers(graph, old_id, order);
  const Knowledge& known = inference.known();
  sensitivity.inherit(known, old_id, new_id);
  worklist.add_readers(old_id, reach, known.differ(known.id_of(old_id), known.id_of(new_id)));
  graph.replace_uses(old_id, new_id);
}

void Editor::release(std::span<const ValueId> replaced) {
  while (!released_.empty()) {
    const ValueId id = released_.back();
    released_.pop_back();
    const Value& value = graph[id];
    if (!value.alive) continue;
    if (graph.is_needed(id)) {
      if (value.kind != ValueKind::constant && value.use_count <= kMostRevisitedReaders)
        worklist.add_readers(id, reach);
    } else if (value.kind == ValueKind::constant) {
      budget.record(-budget.size_of(id));
      graph.remove_constant(id);
      inference.forget(id);
    } else if (const NodeId producer = value.producer) {
      const IdRange<ValueId> results = graph[producer].results;
      const bool stays =
          has_effects_ && (makes_any(producer, replaced) ? has_effect(producer) : holds_effect(producer));
      if (stays || std::ranges::any_of(results, [&](ValueId result) { return graph.is_needed(result); })) {
        worklist.add(producer, reach);
        continue;
      }
      if (graph[producer].attributes) budget.record(-budget.size_of(producer));
      observer.removing(producer);
      graph.remove_node(producer, released_);
      for (const ValueId result : results) inference.forget(result);
    }
  }
}

void Editor::remove_unread() {
  for (const ValueId id : graph.value_ids()) {
    const Value& value = graph[id];
    // An undeclared node that was never read may be there for what it does.
    const bool may_go = value.kind == ValueKind::constant || inference.declaration(value.producer) != nullptr;
    if (value.alive && may_go && !graph.is_needed(id)) released_.push_back(id);
  }
  release();
}

}  // namespace regraft::engine
