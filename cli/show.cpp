#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/signals.hpp"

namespace regraft::cli {

int show(const ShowArguments& arguments) {
  fail_cleanly_if_cut_short(arguments.model);
  Model model = Model::read(arguments.model);
  fmt::print("{}", arguments.is_dot ? Inspector(model).dot(arguments.around, arguments.radius) : model.text());
  return kDone;
}

}  // namespace regraft::cli
