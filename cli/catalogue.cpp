#include "cli/catalogue.hpp"

#include <fmt/format.h>

namespace regraft::cli {
namespace {

/// Comments use Markdown's backticks, and nothing else of it.
std::string markdown(const std::string& comment) {
  std::string text;
  bool is_code = false;
  for (const char each : comment) {
    is_code = is_code != (each == '`');
    if (!is_code && (each == '*' || each == '<' || each == '\\')) text += '\\';
    text += each;
  }
  return text;
}

}  // namespace

std::string catalogue_page(const std::string& dialect, const Catalogue& catalogue) {
  std::string page = fmt::format(
      "# The built-in rules of `{0}`\n\n"
      "`regraft rules --dialect {0} --markdown` writes this page from the comments in the rules.\n",
      dialect);
  std::string file;
  for (const RuleSummary& rule : catalogue.rules) {
    // Unlike a phase, this differs among the rules of one file.
    const bool is_upgrade = rule.phase.starts_with("upgrade ");
    if (const std::string own = rule.place.substr(0, rule.place.rfind(':')); own != file) {
      file = own;
      page += fmt::format("\n## [{0}](../../rules/{0})\n\n{1}{2}\n\n", file, markdown(rule.file_comment),
                          rule.phase.empty() || is_upgrade ? "" : fmt::format(" Phase: `{}`.", rule.phase));
    }
    page += fmt::format("- `{}`{}: {}\n", rule.name, is_upgrade ? fmt::format(" ({})", rule.phase) : "",
                        markdown(rule.comment));
  }
  return page;
}

}  // namespace regraft::cli
