#pragma once

#include "engine/author/verify/sketch.hpp"

namespace regraft::engine::verify {

/// A `test` block in which the rule must not fire, with the inputs that were fed in comments.
std::string test_text(const Sketch& sketch, std::string_view rule, std::span<const Tensor> feed);

}  // namespace regraft::engine::verify
