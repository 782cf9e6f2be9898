#pragma once

#include <span>
#include <string_view>

#include "grammar/packed_tree.hpp"

namespace regraft::engine {

struct BuiltInFile {
  std::string_view path;  ///< Under rules/.
  std::string_view text;
  std::span<const syntax::PackedTree> trees;  ///< Of a rules file, without its tests.
};

/// By path. The build generates it, and only engine/api links to it.
std::span<const BuiltInFile> built_in_files();

}  // namespace regraft::engine
