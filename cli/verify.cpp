#include <fmt/format.h>

#include <map>

#include "cli/commands.hpp"

namespace regraft::cli {
namespace {

void print(const Verification& result) {
  const std::string counts =
      fmt::format("{}, {} fired, {} compared", counted(result.tried, "variant"), result.fired, result.compared);
  if (result.verdict == Verdict::passed) {
    fmt::print("{}: {} passed ({})\n", result.place, result.rule, counts);
  } else {
    fmt::print("{}: {} {} ({}): {}\n{}", result.place, result.rule,
               result.verdict == Verdict::refuted ? "refuted" : "unverified", counts, result.reason,
               result.counterexample);
  }
}

}  // namespace

int verify(const Files& files, const VerifyOptions& options) {
  std::map<Verdict, size_t> counts;
  size_t broken = 0;
  for (const std::filesystem::path& file : files) {
    try {
      for (const Verification& result : verify_rules(file, options)) {
        ++counts[result.verdict];
        print(result);
      }
    } catch (const Error& error) {
      print_error(error);
      ++broken;
    }
    static_cast<void>(std::fflush(stdout));
  }
  fmt::print("{} passed, {} refuted, {} unverified{}\n", counts[Verdict::passed], counts[Verdict::refuted],
             counts[Verdict::unverified], broken > 0 ? fmt::format(", {} of the files could not be run", broken) : "");
  return counts[Verdict::refuted] + counts[Verdict::unverified] + broken == 0 ? kDone : kFailed;
}

}  // namespace regraft::cli
