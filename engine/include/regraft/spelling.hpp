#pragma once

#include <regraft/export.hpp>
#include <string>
#include <vector>

namespace regraft {

/// "; did you mean `x`?" for the candidate that `name` is a likely misspelling of, or else nothing.
REGRAFT_API std::string did_you_mean(const std::string& name, const std::vector<std::string>& candidates);

}  // namespace regraft
