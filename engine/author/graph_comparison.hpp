#pragma once

#include "engine/infer/inference.hpp"

namespace regraft::engine {

/// Whether two small graphs of declared nodes compute their outputs in the same way. Names do not count, an absent
/// attribute equals its default, and floats may differ in their last digits.
bool have_same_structure(const Inference& a, const Inference& b);

}  // namespace regraft::engine
