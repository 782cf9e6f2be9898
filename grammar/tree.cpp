#include "grammar/tree.hpp"

namespace regraft::syntax {

std::span<const Tree> Forest::keep(std::span<const Tree> siblings) {
  constexpr size_t kUsualBlock = 512;
  if (storage.empty() || storage.back().size() + siblings.size() > storage.back().capacity())
    storage.emplace_back().reserve(std::max(kUsualBlock, siblings.size()));
  std::vector<Tree>& block = storage.back();
  block.insert(block.end(), siblings.begin(), siblings.end());
  return std::span(block).last(siblings.size());
}

}  // namespace regraft::syntax
