#include "engine/language/users_natives.hpp"

#include <fmt/format.h>

#include <set>

#include "engine/native/registry.hpp"

namespace regraft::engine {

void NativeFailure::throw_at(const Graph& graph, NodeId node) const {
  std::throw_with_nested(Error(fmt::format("at {}, {}", describe(graph, node), what())));
}

std::string users_natives_in(std::span<const Line> lines, const Expression& expression) {
  std::set<std::string> names;
  std::set<const Function*> seen;
  std::vector<const Expression*> pending{&expression};
  for (const Line& line : lines) pending.push_back(&line.value);
  while (!pending.empty()) {
    const Expression& next = *pending.back();
    pending.pop_back();
    for (const Expression& operand : next.operands) pending.push_back(&operand);
    if (const auto* native = std::get_if<const Native*>(&next.callee); native != nullptr && (*native)->is_users) {
      names.insert('@' + (*native)->name);
    }
    const auto* function = std::get_if<const Function*>(&next.callee);
    if (function == nullptr || !seen.insert(*function).second) continue;
    pending.push_back(&(*function)->result);
    for (const Line& line : (*function)->lines) pending.push_back(&line.value);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace regraft::engine
