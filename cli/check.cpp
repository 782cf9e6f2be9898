#include <regraft/rules.hpp>

#include "cli/commands.hpp"

namespace regraft::cli {

int check(const Files& files) {
  int status = kDone;
  for (const std::filesystem::path& file : files) {
    try {
      check_rules(file);
    } catch (const Error& error) {
      print_error(error);
      status = kFailed;
    }
  }
  return status;
}

}  // namespace regraft::cli
