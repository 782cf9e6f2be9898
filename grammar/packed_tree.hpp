#pragma once

#include <span>

#include "grammar/tree.hpp"

// Trees as plain numbers, so that the build can parse the built-in rules once for all runs.
namespace regraft::syntax {

/// One tree. They are listed breadth first, beginning with one whose children are the definitions.
struct PackedTree {
  uint32_t form : 8 = 0;
  uint32_t child_count : 24 = 0;
  uint32_t offset = 0;  ///< Of its span in the text.
  uint32_t size = 0;
};

std::vector<PackedTree> pack(const Forest& forest, std::string_view text);
Forest unpack(std::span<const PackedTree> packed, std::string_view text);

}  // namespace regraft::syntax
