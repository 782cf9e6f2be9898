#include <fmt/format.h>

#include "cli/commands.hpp"

namespace regraft::cli {

int show(const ShowArguments& arguments) {
  Model model = Model::read(arguments.model);
  fmt::print("{}", arguments.is_dot ? Inspector(model).dot(arguments.around, arguments.radius) : model.text());
  return kDone;
}

}  // namespace regraft::cli
