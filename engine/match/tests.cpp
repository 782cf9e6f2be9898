#include "engine/match/tests.hpp"

#include "engine/language/arithmetic.hpp"
#include "engine/language/conversion.hpp"

namespace regraft::engine {
namespace {

constexpr size_t kAll = std::numeric_limits<size_t>::max();

/// A float literal stands for the nearest number of the constant's type, as it does in a replacement.
bool holds(const Knowledge& known, const Datum& found, const Datum& literal) {
  if (!is_tensor(found) || literal.is<None>()) return agree(known, found, literal);
  const Tensor& constant = found.is<Tensor>() ? found.as<Tensor>() : known[found.as<ValueId>()].constant;
  const std::span<const Datum> wanted = literal.items();
  if (!constant || constant.count() != wanted.size() || constant.rank() != (literal.is<List>() ? 1 : 0)) return false;
  const ElementType type = constant.type();
  return std::ranges::equal(known.items(found).items(), wanted, [&](const Datum& element, const Datum& item) {
    return are_equal(known, element, as_element(type, item)) == true;
  });
}

}  // namespace

Coverage::Coverage(const NodePattern& pattern)
    : operands(!pattern.operands.empty() && pattern.operands.back().is_variadic ? kAll : pattern.operands.size()),
      results(pattern.results.all ? kAll : std::max<size_t>(pattern.results.named.size(), 1)),
      has_all_attributes(pattern.allows_other_attributes) {
  for (const AttributePattern& attribute : pattern.attributes) attributes.push_back(attribute.name);
  if (pattern.is_partial) {
    operands = results = kAll;
    has_all_attributes = true;
  }
  std::ranges::sort(attributes);
}

bool Coverage::mentions(const AttributeDeclaration& attribute) const {
  return (attribute.twin && *attribute.twin < operands) || std::ranges::binary_search(attributes, attribute.name);
}

std::optional<Excess> excess_of(const Knowledge& known, const DeclaredNode& view, ValueId value,
                                const Coverage& coverage) {
  const Graph& graph = known.graph();
  const Node& node = view.node();
  if (const size_t position = node.results.position_of(value); position >= coverage.results)
    return Excess{Excess::Form::matched_result, position};
  for (size_t position = coverage.results; position < node.results.size(); ++position) {
    if (graph.is_needed(node.results[position])) return Excess{Excess::Form::read_result, position};
  }
  for (size_t position = coverage.operands; position < node.operands.size(); ++position) {
    if (graph[node.operands[position]].value) return Excess{Excess::Form::operand, position};
  }
  for (size_t position = 0; position < view.given().size(); ++position) {
    const AttributeDeclaration& declared = *view.declaration().attribute(view.given()[position].name);
    if (coverage.mentions(declared) || (coverage.has_all_attributes && !declared.twin)) continue;
    if (!agree(known, view.attribute(declared), view.default_of(declared)))
      return Excess{Excess::Form::attribute, position};
  }
  return std::nullopt;
}

size_t hash_value(const Test& test) {
  return boost::hash_value(std::tie(test.form, test.path, test.declarations, test.name, test.literal,
                                    test.coverage.operands, test.coverage.attributes));
}

PathId TestTable::path(PathId parent, size_t position) {
  const auto [entry, is_new] = path_ids_.try_emplace({parent, position}, paths_.size());
  if (is_new) paths_.push_back({parent, static_cast<uint32_t>(position), (*this)[parent].depth + 1});
  return entry->second;
}

TestId TestTable::intern(Test test) {
  const auto [entry, is_new] = test_ids_.try_emplace(test, tests_.size());
  if (is_new) tests_.push_back(std::move(test));
  return entry->second;
}

Datum TestTable::stand_in(const Inference& inference, PathId path, const Datum& subject) const {
  const NodeId reader = producer(inference, (*this)[path].parent, subject);
  return reader ? inference.view(reader).operand((*this)[path].position) : None();
}

Datum TestTable::answer(const Inference& inference, TestId id, const Datum& subject) const {
  const Test& test = (*this)[id];
  const Knowledge& known = inference.known();
  if (test.form == Test::Form::is_present || test.form == Test::Form::is_constant || test.form == Test::Form::holds) {
    const Datum found = follow(inference, test.path, subject);
    if (test.form == Test::Form::holds) return holds(known, found, test.literal);
    return test.form == Test::Form::is_present
               ? !found.is<None>()
               : found.is<None>() || found.is<Tensor>() || (found.is<ValueId>() && known[found.as<ValueId>()].constant);
  }
  const NodeId node = producer(inference, test.path, subject);
  if (!node) return Unknown();
  if (test.form == Test::Form::is_among)
    return std::ranges::binary_search(test.declarations, inference.declaration(node)->index);
  if (test.form == Test::Form::attribute) return inference.view(node).attribute(test.name);
  return !excess_of(known, inference.view(node), value_at(known.graph(), test.path, subject), test.coverage);
}

}  // namespace regraft::engine
