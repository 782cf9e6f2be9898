#pragma once

#include <regraft/natives.hpp>

#include "engine/native/registry.hpp"

namespace regraft {

/// The shipped natives and a user's, whose results are checked. Throws an Error for a bad name or signature.
std::shared_ptr<const engine::NativeRegistry> registry_with(const Natives& natives);

}  // namespace regraft
