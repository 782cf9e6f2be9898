#pragma once

#include "engine/author/verify/sketch.hpp"

namespace regraft::engine::verify {

/// A number, list, tensor or other attribute, as rules spell it.
std::string literal_text(const Datum& value, ElementType element = ElementType::f32);

/// A `test` block in which the rule must not fire, with the inputs that were fed in comments.
std::string test_text(const Sketch& sketch, std::string_view rule, std::span<const Tensor> feed);

}  // namespace regraft::engine::verify
