#include <fmt/format.h>

#include "cli/commands.hpp"

namespace regraft::cli {

int show(const std::filesystem::path& model) {
  fmt::print("{}", Model::read(model).text());
  return kDone;
}

}  // namespace regraft::cli
