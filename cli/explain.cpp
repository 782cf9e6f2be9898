#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/signals.hpp"
#include "cli/terminal.hpp"

namespace regraft::cli {

int explain(const ExplainArguments& arguments) {
  fail_cleanly_if_cut_short(arguments.model);
  Model model = Model::read(arguments.model);
  const auto [firings, misses, miss_count] =
      Inspector(model, arguments.options).explain(arguments.rule, arguments.node, arguments.most);
  if (firings.empty() && miss_count == 0) {
    fmt::print("{} does not fire: no node has the operator that its pattern begins with.\n", arguments.rule);
    return kDone;
  }
  fmt::print("{} fires at {} and misses {}.\n", arguments.rule, counted(firings.size(), "node"), miss_count);
  if (!firings.empty()) fmt::print("\n");
  for (size_t position = 0; position < std::min(firings.size(), arguments.most); ++position)
    fmt::print("It fires at {}.\n", firings[position].text);
  for (const auto& [root, reason] : misses)
    print_marked(stdout, fmt::format("\nAt {}:\n{}\n", root.text, reason.rendered));
  if (firings.size() > arguments.most || miss_count > misses.size())
    fmt::print("\n--most N lists more, and --node NAME picks one.\n");
  return kDone;
}

}  // namespace regraft::cli
