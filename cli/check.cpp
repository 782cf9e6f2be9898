#include <regraft/rules.hpp>

#include "cli/commands.hpp"

namespace regraft::cli {

int check(const Files& files, const Natives& natives) {
  int status = kDone;
  for (const std::filesystem::path& file : files) {
    try {
      for (const Diagnostic& warning : check_rules(file, natives)) print_once(warning);
    } catch (const Error& error) {
      print_error(error);
      status = kFailed;
    }
  }
  return status;
}

}  // namespace regraft::cli
