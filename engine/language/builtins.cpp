#include "engine/language/builtins.hpp"

#include <algorithm>
#include <map>

namespace regraft::engine {
namespace {

const std::map<std::string_view, const Builtin*>& builtins_by_name() {
  static const auto table = [] {
    std::map<std::string_view, const Builtin*> all;
    for (const auto family : {number_builtins(), list_builtins(), tensor_builtins()}) {
      for (const Builtin& builtin : family) all.emplace(builtin.name, &builtin);
    }
    return all;
  }();
  return table;
}

}  // namespace

const Builtin* find_builtin(std::string_view name) {
  const auto found = builtins_by_name().find(name);
  return found == builtins_by_name().end() ? nullptr : found->second;
}

std::vector<std::string_view> builtin_names() {
  std::vector<std::string_view> names;
  for (const auto& [name, builtin] : builtins_by_name()) names.push_back(name);
  return names;
}

}  // namespace regraft::engine
