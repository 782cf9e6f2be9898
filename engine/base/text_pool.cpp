#include "engine/base/text_pool.hpp"

#include <algorithm>
#include <regraft/error.hpp>

namespace regraft::engine {

TextId TextPool::add(std::string_view text) {
  if (text.empty()) return {};
  const size_t size = text.size();
  const size_t head_size = size < kLong ? 1 : 1 + sizeof size;
  if (blocks_.empty() || blocks_.back().size() + head_size + size > kBlockSize) {
    if (blocks_.size() + 1 >= kBlockSize) throw Error("the graph's names and annotations take over 2 GB");
    blocks_.emplace_back().reserve(std::max(kBlockSize, head_size + size));
  }
  std::vector<char>& block = blocks_.back();
  const TextId id(((blocks_.size() - 1) * kBlockSize) + block.size());
  block.push_back(static_cast<char>(std::min(size, kLong)));
  if (size >= kLong) std::copy_n(reinterpret_cast<const char*>(&size), sizeof size, std::back_inserter(block));
  block.insert(block.end(), text.begin(), text.end());
  return id;
}

}  // namespace regraft::engine
