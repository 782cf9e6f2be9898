#pragma once

#include "engine/language/program.hpp"

// Comments as prose: without their `#`, and on one line.
namespace regraft::engine {

/// The lines right above a rule, or if there are none its two sides.
std::string description(const Rule& rule);
/// The lines that its file begins with.
std::string opening_comment(const Origin& origin);

}  // namespace regraft::engine
