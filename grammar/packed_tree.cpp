#include "grammar/packed_tree.hpp"

namespace regraft::syntax {

std::vector<PackedTree> pack(const Forest& forest, std::string_view text) {
  std::vector<Tree> queue{{.text = text, .children = forest.trees}};
  std::vector<PackedTree> packed;
  for (size_t next = 0; next < queue.size(); ++next) {
    const Tree tree = queue[next];
    packed.push_back({static_cast<uint32_t>(tree.form), static_cast<uint32_t>(tree.size()),
                      static_cast<uint32_t>(tree.text.data() - text.data()), static_cast<uint32_t>(tree.text.size())});
    queue.insert(queue.end(), tree.children.begin(), tree.children.end());
  }
  return packed;
}

Forest unpack(std::span<const PackedTree> packed, std::string_view text) {
  Forest forest;
  std::vector<Tree>& trees = forest.storage.emplace_back();
  trees.reserve(packed.size());
  const Tree* children = trees.data() + 1;
  for (const PackedTree each : packed) {
    trees.push_back({.form = static_cast<Form>(each.form),
                     .text = {text.data() + each.offset, each.size},
                     .children = {children, each.child_count}});
    children += each.child_count;
  }
  forest.trees = trees.front().children;
  return forest;
}

}  // namespace regraft::syntax
