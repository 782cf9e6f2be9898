#pragma once

#include "engine/language/load.hpp"

namespace regraft::engine {

/// Users' files together with the built-in ones and the shipped natives. With no dialect, it is that of the files.
std::unique_ptr<const Program> load_with_built_in(const std::string& dialect,
                                                  std::span<const std::filesystem::path> files,
                                                  syntax::Tests tests = syntax::Tests::skip);
/// The same, with the files added to those of a request.
std::unique_ptr<const Program> load_with_built_in(LoadRequest request,
                                                  std::span<const std::filesystem::path> files = {});

}  // namespace regraft::engine
