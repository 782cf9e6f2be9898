#pragma once

#include "engine/native/registry.hpp"

namespace regraft::engine {

/// Registers the natives that ship with Regraft.
void add_kernels(NativeRegistry& registry);

}  // namespace regraft::engine
