#pragma once

#include <regraft/verify.hpp>

#include "engine/match/variant.hpp"

namespace regraft::engine::verify {

/// Searches the variants of the rule's test graphs for one whose results it changes.
Verification verify_rule(const Program& program, const PatternBook& book, const Rule& rule,
                         const VerifyOptions& options);

}  // namespace regraft::engine::verify
