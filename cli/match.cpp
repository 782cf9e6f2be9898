#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/signals.hpp"

namespace regraft::cli {

int match(const MatchArguments& arguments) {
  fail_cleanly_if_cut_short(arguments.model);
  Model model = Model::read(arguments.model);
  const Matches matches = Inspector(model, arguments.options).match(arguments.pattern);
  if (arguments.only_counts) {
    fmt::print("{}\n", matches.found.size());
  } else if (arguments.is_json) {
    fmt::print("{}", matches.json());
  } else {
    for (const auto& [root, bindings] : matches.found) {
      fmt::print("{}\n", root.text);
      for (const Binding& binding : bindings) fmt::print("  {} = {}\n", binding.variable, binding.text);
    }
  }
  if (!matches.unseen.empty()) {
    fmt::print(stderr, "regraft: passed over {} that no declaration fits, such as {}\n",
               counted(matches.unseen.size(), "node"), matches.unseen.front().text);
  }
  return matches.found.empty() ? kFailed : kDone;
}

}  // namespace regraft::cli
