#pragma once

#include <vector>

#include "grammar/diagnostics.hpp"
#include "grammar/tree.hpp"

namespace regraft::syntax {

/// Only `check` and `test` have a use for test blocks, which are half of the built-in text.
enum class Tests : uint8_t { parse, skip };

/// The definitions of a rules file. After a syntax error, parsing goes on at the next definition.
Forest parse(const Source& source, Tests tests, Diagnostics& diagnostics);

enum class Part : uint8_t { pattern, expression };

/// A text that holds only that, as an argument of a command does. A pattern is an arm. No tree after an error.
Forest parse_part(const Source& source, Part part, Diagnostics& diagnostics);

}  // namespace regraft::syntax
