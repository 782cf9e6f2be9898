#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <system_error>

#include "cli/commands.hpp"
#include "cli/terminal.hpp"

namespace regraft::cli {

void print_once(const Diagnostic& diagnostic) {
  static std::set<std::string> printed;
  if (printed.insert(diagnostic.rendered).second) print_marked(stderr, diagnostic.rendered + '\n');
}

void print_error(const Error& error) {
  if (error.diagnostics().empty()) print_marked(stderr, fmt::format("regraft: {}\n", error.what()));
  std::ranges::for_each(error.diagnostics(), print_once);
}

void finish_printing() {
  if (std::fflush(stdout) == 0) return;
  throw Error(fmt::format("stdout cannot be written: {}", std::generic_category().message(errno)));
}

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string extension_of(const std::filesystem::path& path) {
  std::string extension = path.extension().string();
  std::ranges::transform(extension, extension.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return extension;
}

}  // namespace regraft::cli
