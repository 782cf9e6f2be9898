#include "engine/infer/input_sizes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <regraft/error.hpp>

#include "grammar/diagnostics.hpp"

namespace regraft::engine {
namespace {

constexpr int64_t kLargestAssumedSize = int64_t{1} << 56;

[[noreturn]] void throw_unknown(std::string_view what, std::string_view name, std::span<const std::string_view> names) {
  const std::string hint = syntax::did_you_mean(name, names);
  throw Error(fmt::format("the model has no {} {:?}{}", what, name,
                          hint.empty() && !names.empty() ? fmt::format("; it has {}", fmt::join(names, ", ")) : hint));
}

/// Narrows a symbol's bounds by an assumption such as `batch >= 1`.
void assume(const std::string& assumption, std::map<std::string_view, Interval>& bounds) {
  const size_t start = std::min(assumption.find_first_of("<>="), assumption.size());
  const size_t end = std::min(assumption.find_first_not_of("<>=", start), assumption.size());
  const std::string name = boost::trim_copy(assumption.substr(0, start));
  const std::string relation = assumption.substr(start, end - start);
  const std::string digits = boost::trim_copy(assumption.substr(end));
  int64_t number = 0;
  const auto [rest, status] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  const bool is_relation =
      relation == "<" || relation == "<=" || relation == ">" || relation == ">=" || relation == "==";
  if (!is_relation || status != std::errc() || *rest != '\0' || number < 0 || number > kLargestAssumedSize) {
    throw Error(fmt::format("cannot assume {:?}: write a size's name, a comparison and a number, as in 'batch >= 1'",
                            assumption));
  }
  const auto found = bounds.find(name);
  if (found == bounds.end()) {
    std::vector<std::string_view> names;
    names.reserve(bounds.size());
    for (const auto& [known, interval] : bounds) names.push_back(known);
    throw_unknown("input size named", name, names);
  }
  auto& [low, high] = found->second;
  const int64_t gap = relation.size() == 1 ? 1 : 0;
  if (relation[0] != '<') low = std::max(low, number + gap);
  if (relation[0] != '>') high = std::min(high, number - gap);
  if (low > high) throw Error(fmt::format("cannot assume {:?}: no size is left for {:?}", assumption, name));
}

}  // namespace

bool fix_input_shapes(Graph& graph, const std::map<std::string, Extents>& shapes) {
  const std::vector<ValueId>& inputs = graph[graph.main()].inputs;
  std::vector<std::string_view> names;
  names.reserve(inputs.size());
  for (const ValueId input : inputs) names.push_back(graph[input].data ? "" : graph.name_of(input));

  bool contradicts = false;
  std::map<std::string, int64_t, std::less<>> fixed;
  for (const auto& [name, extents] : shapes) {
    const auto found = std::ranges::find(names, name);
    if (found == names.end() || name.empty()) {
      std::erase(names, "");
      throw_unknown("input", name, names);
    }
    const ValueId input = inputs[found - names.begin()];
    const std::optional<Shape>& stated = graph.stated_type(input).shape;
    if (stated && stated->size() != extents.size()) {
      throw Error(fmt::format("the input {:?} has {} axes, not {}", name, stated->size(), extents.size()));
    }
    for (size_t axis = 0; stated && axis < extents.size(); ++axis) {
      const Dim& size = (*stated)[axis];
      contradicts = contradicts || (size.is_static() && size != extents[axis]);
      if (!size.name().empty() && fixed.emplace(size.name(), extents[axis]).first->second != extents[axis]) {
        throw Error(fmt::format("the input shapes give the size {:?} two values", size.name()));
      }
    }
    graph[input].stated =
        graph.store(TensorType{graph.stated_type(input).element, Shape(extents.begin(), extents.end())});
  }
  for (const ValueId input : inputs) {
    TensorType stated = graph.stated_type(input);
    for (Dim& size : stated.shape ? *stated.shape : std::span<Dim>()) {
      if (const auto found = fixed.find(size.name()); found != fixed.end()) size = found->second;
    }
    if (stated != graph.stated_type(input)) graph[input].stated = graph.store(std::move(stated));
  }
  return contradicts;
}

std::map<std::string_view, Dim> assumed_symbols(const Graph& graph, const std::vector<std::string>& assumptions) {
  std::map<std::string_view, Interval> bounds;
  for (const ValueId input : graph[graph.main()].inputs) {
    const std::optional<Shape>& stated = graph.stated_type(input).shape;
    for (const Dim& size : stated ? *stated : std::span<const Dim>()) {
      if (!size.name().empty()) bounds.emplace(size.name(), kAnySize);
    }
  }
  for (const std::string& assumption : assumptions) assume(assumption, bounds);
  std::map<std::string_view, Dim> symbols;
  for (const auto& [name, interval] : bounds) {
    symbols.emplace(name, interval.low == interval.high ? Dim(interval.low) : Dim::named(name, interval));
  }
  return symbols;
}

}  // namespace regraft::engine
