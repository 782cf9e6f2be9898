#pragma once

#include <cstddef>

namespace regraft::engine {

/// For memory that will be filled from its start. If it is large, that then takes far fewer page faults.
void prefer_huge_pages(void* memory, size_t size);

}  // namespace regraft::engine
