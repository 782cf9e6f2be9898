#pragma once

#include <filesystem>
#include <string_view>

// A file from a stranger may name others. These say which of those we may read on its word.
namespace regraft::engine {

/// Whether `named`, once its links are followed, lies in or below the folder of `file`, or beside what `file` itself
/// is a link to, or in the download cache that holds `file`.
bool is_in_reach_of(const std::filesystem::path& file, const std::filesystem::path& named);

/// Rules may be shared between folders. But messages quote what is wrong in them, so nothing else may pass for rules.
bool may_name_as_rules(const std::filesystem::path& file, const std::filesystem::path& named);
inline constexpr std::string_view kRulesOutOfReach = "this leads out of the folder, to what is no .rules file";

}  // namespace regraft::engine
