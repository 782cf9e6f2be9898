#include "engine/language/effort.hpp"

#include <fmt/format.h>

#include <regraft/error.hpp>

#include "engine/language/conversion.hpp"
#include "engine/language/program.hpp"
#include "engine/native/registry.hpp"
#include "grammar/diagnostics.hpp"

namespace regraft::engine {
namespace {

constexpr int64_t kStepsForAnyGraph = int64_t{1} << 24;
constexpr int64_t kStepsPerValue = 2048;
constexpr size_t kDeepestList = 64;

constexpr size_t kBytesForAnyGraph = size_t{256} << 20U;
constexpr size_t kBytesPerStoredByte = 256;
// Shapes, scalars and biases are computed whatever came before.
constexpr size_t kLargestFree = size_t{16} << 10U;

size_t bytes_in(std::span<const Datum> data, bool only_recipes) {
  size_t bytes = 0;
  for (const Datum& datum : data) {
    if (datum.is<List>()) bytes += bytes_in(datum.as<List>(), only_recipes);
    if (datum.is<Tensor>() && (!only_recipes || datum.as<Tensor>().is_deferred()))
      bytes += datum.as<Tensor>().byte_size();
  }
  return bytes;
}

size_t stored_bytes(const Graph& graph) {
  size_t bytes = 0;
  for (const RegionId region : graph.region_ids()) {
    for (const ValueId value : graph[region].stored)
      bytes += graph[value].data ? graph[graph[value].data].byte_size() : 0;
  }
  // A model may keep its weights in attributes.
  return std::max(bytes, graph.file_size);
}

}  // namespace

void Effort::begin(const Graph& graph) {
  // A native that optimizes a graph of its own draws on its caller's budgets.
  if (open_tries_ > 0) return;
  steps_left_ = steps_per_try_ = kStepsForAnyGraph + (kStepsPerValue * static_cast<int64_t>(graph.value_ids().size()));
  bytes_left_ = kBytesForAnyGraph + (kBytesPerStoredByte * stored_bytes(graph));
}

void Effort::require_length(size_t length) {
  static_assert(kLongestList == 1'048'576);
  if (length > kLongestList) give_up("it makes a list of over 1048576 items");
}

void Effort::spend_on_list(const List& items, size_t depth) {
  static_assert(kDeepestList == 64);
  if (depth > kDeepestList) give_up("its lists nest more than 64 deep");
  spend(items.size());
  for (const Datum& item : items) {
    if (item.is<List>()) spend_on_list(item.as<List>(), depth + 1);
  }
}

void Effort::give_up(const char* cause) {
  if (!is_spent()) cause_ = cause;
  steps_left_ = -1;
  throw Declined(cause_ != nullptr ? cause_ : "it takes too many steps");
}

void Effort::report(const Rule& rule, const Graph& graph, NodeId root) const {
  if (!is_spent() || rule.origin.is_built_in) return;
  throw Error(fmt::format("the rule {} ({}) is past a limit at {}: {}",
                          rule.name.empty() ? rule.origin.span : rule.name,
                          place_of(*rule.origin.source, rule.origin.span), describe(graph, root),
                          cause_ != nullptr ? cause_ : fmt::format("it takes over {} steps", steps_per_try_)));
}

bool Effort::can_compute(size_t bytes) const { return bytes <= std::max(kLargestFree, bytes_left_); }

void Effort::compute(size_t bytes) {
  require(can_compute(bytes), "the budget for computing large tensors does not cover this one");
  if (bytes > kLargestFree) bytes_left_ -= bytes;
}

void Effort::compute_recipes(std::span<const Datum> data) { compute(bytes_in(data, true)); }

void Effort::compute_growth(std::span<const Datum> arguments, const Datum& result) {
  const size_t made = bytes_in({&result, 1}, false);
  if (made > kLargestFree) compute(made - std::min(made, bytes_in(arguments, false)));
}

}  // namespace regraft::engine
