#include "engine/author/graph_comparison.hpp"

#include <cmath>
#include <set>

#include "engine/language/conversion.hpp"

namespace regraft::engine {
namespace {

constexpr int kDifferingBits = 3;

bool are_close(double a, double b, ElementType type) {
  const double slack = std::ldexp(std::max(std::abs(a), std::abs(b)), kDifferingBits - traits(type).fraction_bits);
  return a == b || (std::isnan(a) && std::isnan(b)) || (std::isfinite(slack) && std::abs(a - b) <= slack);
}

bool are_close(const Tensor& a, const Tensor& b) {
  if (a == b) return true;
  const Datum first = elements_of(a);
  if (type_of(a) != type_of(b) || !is_float(a.type()) || !first.is<List>()) return false;
  const Datum second = elements_of(b);
  return std::ranges::equal(first.as<List>(), second.as<List>(), [&](const Datum& x, const Datum& y) {
    return are_close(x.as<double>(), y.as<double>(), a.type());
  });
}

class Comparison {
 public:
  Comparison(const Inference& a, const Inference& b)
      : a_(a), b_(b), first_(a.known().graph()), second_(b.known().graph()) {}

  bool same(RegionId a, RegionId b) {
    const auto pair_up = [&](ValueId x, ValueId y) { return inputs_.emplace(x, y).first->second == y; };
    return std::ranges::equal(first_[a].inputs, second_[b].inputs, pair_up) &&
           std::ranges::equal(first_.outputs(a), second_.outputs(b), [&](ValueId x, ValueId y) { return same(x, y); });
  }

 private:
  bool same(ValueId a, ValueId b) {
    const Value& x = first_[a];
    const Value& y = second_[b];
    if (x.kind != y.kind) return false;
    if (x.kind == ValueKind::input) return inputs_[a] == b;
    if (x.kind == ValueKind::constant) return are_close(first_[x.data], second_[y.data]);
    return first_[x.producer].results.position_of(a) == second_[y.producer].results.position_of(b) &&
           same(x.producer, y.producer);
  }

  bool same(NodeId a, NodeId b) {
    if (const auto paired = nodes_.find(a); paired != nodes_.end()) return paired->second == b;
    nodes_[a] = b;
    if (!taken_.insert(b).second || a_.declaration(a) == nullptr || a_.declaration(a) != b_.declaration(b))
      return false;
    const DeclaredNode x = a_.view(a);
    const DeclaredNode y = b_.view(b);
    return same(Datum(x.operands_from(0)), Datum(y.operands_from(0))) &&
           std::ranges::all_of(x.declaration().attributes,
                               [&](auto& attribute) { return same(x.attribute(attribute), y.attribute(attribute)); });
  }

  bool same(const Datum& a, const Datum& b) {
    if (a.is<ValueId>() && b.is<ValueId>()) return same(a.as<ValueId>(), b.as<ValueId>());
    if (a.is<RegionId>() && b.is<RegionId>()) return same(a.as<RegionId>(), b.as<RegionId>());
    if (a.is<Tensor>() && b.is<Tensor>()) return are_close(a.as<Tensor>(), b.as<Tensor>());
    if (a.is<double>() && b.is<double>()) return are_close(a.as<double>(), b.as<double>(), ElementType::f32);
    if (!a.is<List>() || !b.is<List>()) return a == b;
    return std::ranges::equal(a.as<List>(), b.as<List>(), [&](const Datum& x, const Datum& y) { return same(x, y); });
  }

  const Inference& a_;
  const Inference& b_;
  const Graph& first_;
  const Graph& second_;
  std::map<ValueId, ValueId> inputs_;
  std::map<NodeId, NodeId> nodes_;
  std::set<NodeId> taken_;
};

}  // namespace

bool have_same_structure(const Inference& a, const Inference& b) {
  return Comparison(a, b).same(a.known().graph().main(), b.known().graph().main());
}

}  // namespace regraft::engine
