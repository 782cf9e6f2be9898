#include <fmt/format.h>

#include <regraft/optimizer.hpp>

#include "engine/base/output_file.hpp"

namespace regraft {

void Report::write_json(const std::filesystem::path& path) const {
  // A rule's name is a word, so it needs no escapes.
  std::vector<std::string> entries;
  entries.reserve(rules.size());
  for (const auto& [name, count] : rules) entries.push_back(fmt::format("\n    \"{}\": {}", name, count));
  engine::write_file(path, fmt::format("{{\n  \"rules\": {{{}\n  }},\n  \"folded\": {},\n  \"merged\": {}\n}}\n",
                                       fmt::join(entries, ","), folded, merged));
}

}  // namespace regraft
