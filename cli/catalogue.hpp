#pragma once

#include <regraft/rules.hpp>

namespace regraft::cli {

/// The page of the manual that lists a dialect's rules.
std::string catalogue_page(const std::string& dialect, const Catalogue& catalogue);

}  // namespace regraft::cli
