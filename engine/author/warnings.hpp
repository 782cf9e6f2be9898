#pragma once

#include <regraft/error.hpp>

#include "engine/match/variant.hpp"

namespace regraft::engine {

/// What is allowed in users' files, and very likely a mistake. By file and place.
std::vector<Diagnostic> find_warnings(const Program& program, const PatternBook& book);

/// Whether `earlier`, if it is tried first, fires wherever `later` would.
bool hides(const PatternBook& book, const Rule& earlier, const Rule& later);

/// A node of the replacement that the rule's pattern matches again, with no guard to stop it. Null if there is none.
const Expression* self_match(const Rule& rule);

}  // namespace regraft::engine
