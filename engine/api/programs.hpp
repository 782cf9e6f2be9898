#pragma once

#include <regraft/optimizer.hpp>

#include "engine/language/load.hpp"

namespace regraft::engine {

/// The files' contents, and then the texts.
std::vector<syntax::Source> read_sources(std::span<const std::filesystem::path> files,
                                         std::span<const RuleText> texts = {});

/// Users' rules and natives together with the built-in ones. With no dialect, it is that of the files.
std::shared_ptr<const Program> load_with_built_in(LoadRequest request, const Natives& natives = {});
std::shared_ptr<const Program> load_with_built_in(const std::string& dialect,
                                                  std::span<const std::filesystem::path> files,
                                                  syntax::Tests tests = syntax::Tests::skip,
                                                  const Natives& natives = {});

}  // namespace regraft::engine
