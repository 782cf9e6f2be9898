#pragma once

#include <filesystem>
#include <regraft/error.hpp>
#include <span>

#include "engine/base/built_in_files.hpp"
#include "engine/language/program.hpp"
#include "engine/native/registry.hpp"
#include "grammar/parser.hpp"

namespace regraft::engine {

/// What a run will not need of the built-in rules. Those keep their names, and match nothing.
struct Needless {
  bool rules = false;  ///< All outside `upgrade` blocks.
  bool upgrades = false;
  /// With these, so are the rules that could not match in such a graph, or that build an operator of a later opset.
  std::optional<std::vector<std::string>> operators_but;
  int opsets_after = std::numeric_limits<int>::max();
};

struct LoadRequest {
  std::string dialect;  ///< Empty for the one that the first of the files names.
  std::vector<syntax::Source> files;
  std::span<const BuiltInFile> built_in;
  syntax::Tests tests = syntax::Tests::skip;    ///< Those of built-in files are always skipped.
  std::map<std::string, std::string> settings;  ///< Of parameters, by name.
  std::optional<syntax::Source> query;          ///< A pattern that sees the definitions of all files.
  Needless needless;
};

/// Throws an Error that names the file and the cause.
syntax::Source read_source(const std::filesystem::path& path);

/// The users' files, with what they import and the dialect's built-in files. The natives must outlive the program.
/// Throws one Error with all mistakes.
std::unique_ptr<const Program> load_program(LoadRequest request, const NativeRegistry& natives);

/// A message about a span of any of the program's sources.
Diagnostic diagnose(const Program& program, std::string_view span, std::string_view label, std::string message);

/// Throws one Error with all mistakes, if there is any.
void throw_if_any(const syntax::Diagnostics& diagnostics);

}  // namespace regraft::engine
