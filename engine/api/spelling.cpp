#include <regraft/spelling.hpp>

#include "grammar/diagnostics.hpp"

namespace regraft {

std::string did_you_mean(const std::string& name, const std::vector<std::string>& candidates) {
  return syntax::did_you_mean(name, std::vector<std::string_view>(candidates.begin(), candidates.end()));
}

}  // namespace regraft
