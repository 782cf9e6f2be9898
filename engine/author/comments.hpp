#pragma once

#include "engine/language/program.hpp"

// Comments as prose: without their `#`, and on one line.
namespace regraft::engine {

/// The lines right above a definition.
std::string comment_above(const Origin& origin);
/// The lines that its file begins with.
std::string opening_comment(const Origin& origin);

}  // namespace regraft::engine
