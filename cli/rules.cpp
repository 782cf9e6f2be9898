#include <fmt/format.h>

#include <regraft/rules.hpp>

#include "cli/catalogue.hpp"
#include "cli/commands.hpp"

namespace regraft::cli {

int rules(const RulesArguments& arguments) {
  const Catalogue catalogue = built_in(arguments.dialect);
  if (arguments.is_markdown) {
    fmt::print("{}", catalogue_page(arguments.dialect, catalogue));
  } else if (arguments.lists_operators) {
    for (const OperatorSummary& op : catalogue.operators) {
      fmt::print("{:<32} {:>2} {:>2}\n", op.name, op.since, op.until ? std::to_string(*op.until) : "-");
    }
  } else {
    for (const RuleSummary& rule : catalogue.rules) fmt::print("{:<44} {:<20} {}\n", rule.name, rule.phase, rule.place);
  }
  return kDone;
}

}  // namespace regraft::cli
