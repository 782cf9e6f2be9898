#include <fmt/format.h>

#include <regraft/rules.hpp>

#include "cli/commands.hpp"

namespace regraft::cli {

int rules(const std::string& dialect, bool lists_operators) {
  const Catalogue catalogue = built_in(dialect);
  if (lists_operators) {
    for (const OperatorSummary& op : catalogue.operators) {
      fmt::print("{:<32} {:>2} {:>2}\n", op.name, op.since, op.until ? std::to_string(*op.until) : "-");
    }
  } else {
    for (const RuleSummary& rule : catalogue.rules) fmt::print("{:<44} {:<20} {}\n", rule.name, rule.phase, rule.place);
  }
  return kDone;
}

}  // namespace regraft::cli
