#include <fmt/format.h>

#include <regraft/rules.hpp>
#include <set>

#include "cli/commands.hpp"
#include "cli/terminal.hpp"

namespace regraft::cli {

int test(const Files& files, bool updates, const Natives& natives) {
  size_t passed = 0;
  size_t failed = 0;
  size_t broken = 0;
  std::vector<RuleSummary> rules;
  std::set<std::string> fired;
  for (const std::filesystem::path& file : files) {
    try {
      for (const TestResult& result : test_rules(file, updates, natives)) {
        ++(result.failure ? failed : passed);
        if (result.has_fired) fired.insert(result.rule);
        if (result.is_updated) fmt::print("{}: {:?} updated\n", result.place, result.title);
        if (result.failure)
          print_marked(stdout, fmt::format("{}: {:?} failed: {}\n", result.place, result.title, *result.failure));
      }
      std::ranges::move(rules_in(file, natives), std::back_inserter(rules));
    } catch (const Error& error) {
      print_error(error);
      ++broken;
    }
  }
  for (const RuleSummary& rule : rules) {
    if (!fired.contains(rule.name)) fmt::print("{}: no test fires {}\n", rule.place, rule.name);
  }
  fmt::print("{} passed, {} failed{}\n", passed, failed,
             broken > 0 ? fmt::format(", {} of the files could not be run", broken) : "");
  return failed + broken == 0 ? kDone : kFailed;
}

}  // namespace regraft::cli
