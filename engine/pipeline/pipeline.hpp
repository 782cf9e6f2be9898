#pragma once

#include <filesystem>
#include <map>
#include <regraft/error.hpp>
#include <span>
#include <string>
#include <vector>

#include "engine/base/built_in_files.hpp"

namespace regraft::engine {

struct PhaseSettings {
  std::string name;
  std::vector<std::string> includes;  ///< Phases whose rules run in this one too.
  bool is_enabled = true;
  bool folds = true;
  bool merges = true;
};

struct Pipeline {
  std::vector<std::filesystem::path> rule_files;
  std::vector<PhaseSettings> phases;  ///< In the order in which they run.
  bool folds_elsewhere = false;       ///< With no phases of its own: whether those that rules name fold and merge.
  /// For new phases whose names are close to known ones: the error that it is if no rule names them either.
  std::map<std::string, Diagnostic> likely_slips;
};

/// A built-in pipeline by its name, or a YAML file by its path. Throws an Error with all mistakes.
Pipeline load_pipeline(const std::string& name_or_path, std::string_view dialect,
                       std::span<const BuiltInFile> built_in);

}  // namespace regraft::engine
