#include <fmt/format.h>

#include <regraft/optimizer.hpp>

#include "engine/author/notation.hpp"
#include "engine/author/report_page.hpp"
#include "engine/base/output_file.hpp"

namespace regraft {
namespace {

std::string json_of(size_t count, size_t /*depth*/) { return fmt::to_string(count); }
std::string json_of(double seconds, size_t /*depth*/) { return fmt::format("{:.6f}", seconds); }

template <class Value>
std::string json_of(const std::map<std::string, Value>& values, size_t depth = 1) {
  if (values.empty()) return "{}";
  const std::string margin = '\n' + std::string(2 * depth, ' ');
  std::vector<std::string> members;
  members.reserve(values.size());
  for (const auto& [name, value] : values)
    members.push_back(fmt::format("{}  {}: {}", margin, engine::json_text(name), json_of(value, depth + 1)));
  return fmt::format("{{{}{}}}", fmt::join(members, ","), margin);
}

}  // namespace

void Report::write_json(const std::filesystem::path& path) const {
  constexpr std::string_view kLayout = R"({{
  "rules": {},
  "folded": {},
  "merged": {},
  "stopped": {},
  "operators_before": {},
  "operators_after": {},
  "untouched": {},
  "seconds": {}
}}
)";
  engine::write_file(path, fmt::format(kLayout, json_of(rules), folded, merged, is_stopped, json_of(operators_before),
                                       json_of(operators_after), json_of(untouched), json_of(seconds)));
}

void Report::write_html(const std::filesystem::path& path) const {
  engine::write_file(path, engine::report_page(*this));
}

}  // namespace regraft
