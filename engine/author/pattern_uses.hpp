#pragma once

#include "engine/language/pattern.hpp"

namespace regraft::engine {

/// Where an arm uses a named pattern whose text holds the span, or one that leads to such a pattern.
std::vector<std::string_view> uses_around(const Arm& arm, std::string_view span);

}  // namespace regraft::engine
