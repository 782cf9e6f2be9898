#include "engine/base/huge_pages.hpp"

#include <sys/mman.h>

#include <memory>

namespace regraft::engine {

void prefer_huge_pages(void* memory, size_t size) {
  constexpr size_t kHugePage = size_t{2} << 20U;
  if (std::align(kHugePage, kHugePage, memory, size) != nullptr)
    ::madvise(memory, size / kHugePage * kHugePage, MADV_HUGEPAGE);
}

}  // namespace regraft::engine
