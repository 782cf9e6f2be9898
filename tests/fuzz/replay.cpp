// `regraft_replay TARGET FILE...` runs a fuzz target on given inputs, in any build, and prints a line for each.
#include <fmt/format.h>

#include "engine/base/mapped_file.hpp"
#include "tests/fuzz/targets.hpp"

int main(int argument_count, char** arguments) {
  using namespace regraft::engine;  // NOLINT(google-build-using-namespace)
  int status = 0;
  for (int position = 2; position < argument_count; ++position) {
    const char* path = arguments[position];
    try {
      const MappedFile file(path);
      const Trial trial =
          try_input(arguments[1], {reinterpret_cast<const char*>(file.bytes().data()), file.bytes().size()});
      fmt::print("{}: {}\n", path, trial.is_read ? fmt::format("{} rewrites", trial.rewrites) : "refused");
    } catch (const std::exception& fault) {
      fmt::print(stderr, "{}: {}\n", path, fault.what());
      status = 1;
    }
  }
  return status;
}
