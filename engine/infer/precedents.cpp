#include "engine/infer/precedents.hpp"

#include <algorithm>

#include "engine/language/conversion.hpp"

namespace regraft::engine {
namespace {

// Where no question repeats, the cases are dropped now and then, so that they take little memory.
constexpr size_t kMostCases = size_t{1} << 14U;

bool is_small(const Attribute& attribute) {
  const std::span<const Datum> items = attribute.value.items();
  if (items.empty()) return true;
  const auto* tensor = items.front().get_if<Tensor>();
  if (tensor != nullptr) return items.size() == 1 && tensor->count() <= kMostSymbolicElements;
  return items.size() <= kMostSymbolicElements && !items.front().is<RegionId>();
}

bool are_alike(const Attribute& a, const Attribute& b) { return a.name == b.name && a.value == b.value; }

}  // namespace

inline size_t Precedents::ask(const Knowledge& known, NodeId node) {
  const Graph& graph = known.graph();
  const Node& own = graph[node];
  if (own.operands.size() > kMostOperands) return 0;
  word_count_ = own.operands.size() + 2;
  words_[0] = own.op.index();
  // Where a declaration leaves a type open, a stated one counts.
  const bool states_type = std::ranges::any_of(own.results, [&](ValueId result) { return bool(graph[result].stated); });
  words_[1] = (2 * own.results.size()) + (states_type ? 1 : 0);
  size_t hash = (size_t{words_[0]} << 32U) + words_[1];
  for (size_t position = 0; position < own.operands.size(); ++position) {
    const ValueId operand = graph[own.operands[position]].value;
    const FactsId facts = known.id_of(operand);
    if (!known.is_shared(facts)) return 0;
    uint32_t first = 0;
    while (first < position && graph[own.operands[first]].value != operand) ++first;
    // A formula can tell one value in two places from two that are alike.
    const uint32_t word = !operand ? 1 : first < position ? first + 2 : facts.index() + kMostOperands + 1;
    words_[position + 2] = word;
    hash = (hash + word) * 0x9E3779B97F4A7C15;
  }
  if (!own.attributes) return hash;
  for (const Attribute& attribute : graph[own.attributes]) {
    if (!is_small(attribute)) return 0;
    boost::hash_combine(hash, attribute.value);
  }
  return hash;
}

const Precedents::Answer* Precedents::find(const Knowledge& known, NodeId node) {
  const size_t hash = ask(known, node);
  const auto found = hash != 0 ? cases_.find(hash) : cases_.end();
  if (found == cases_.end()) return nullptr;
  const Case& earlier = found->second;
  if (earlier.words.size() != word_count_) return nullptr;
  for (size_t position = 0; position < word_count_; ++position) {
    if (earlier.words[position] != words_[position]) return nullptr;
  }
  return std::ranges::equal(earlier.attributes, known.graph().attributes_of(node), are_alike) ? &earlier.answer
                                                                                              : nullptr;
}

void Precedents::add(const Knowledge& known, NodeId node) {
  Answer answer;
  for (const ValueId result : known.graph()[node].results) {
    if (!known.is_shared(answer.emplace_back(known.id_of(result)))) return;
  }
  const size_t hash = ask(known, node);
  if (hash == 0) return;
  if (cases_.size() >= kMostCases) cases_.clear();
  cases_[hash] = {{words_.begin(), words_.begin() + word_count_}, known.graph().attributes_of(node), std::move(answer)};
}

}  // namespace regraft::engine
