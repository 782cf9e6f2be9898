#include <fmt/format.h>

#include <regraft/rules.hpp>

#include "cli/commands.hpp"

namespace regraft::cli {

int test(const Files& files) {
  size_t passed = 0;
  size_t failed = 0;
  size_t broken = 0;
  for (const std::filesystem::path& file : files) {
    try {
      for (const TestResult& result : test_rules(file)) {
        ++(result.failure ? failed : passed);
        if (result.failure) fmt::print("{}: {:?} failed: {}\n", result.place, result.title, *result.failure);
      }
    } catch (const Error& error) {
      print_error(error);
      ++broken;
    }
  }
  fmt::print("{} passed, {} failed{}\n", passed, failed,
             broken > 0 ? fmt::format(", {} of the files could not be run", broken) : "");
  return failed + broken == 0 ? kDone : kFailed;
}

}  // namespace regraft::cli
