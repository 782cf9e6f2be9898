// A step of the build. It writes the source file that defines built_in_files(): the texts of the files that it is
// given, and the syntax trees of the rules among them.
// usage: regraft_embed OUTPUT FILE...
#include <fmt/os.h>

#include <fstream>
#include <iostream>
#include <iterator>

#include "grammar/packed_tree.hpp"
#include "grammar/parser.hpp"

namespace regraft::syntax {
namespace {

constexpr std::string_view kOutline = R"(#include "engine/base/built_in_files.hpp"

using namespace std::string_view_literals;

std::span<const regraft::engine::BuiltInFile> regraft::engine::built_in_files() {{
{}  static constexpr BuiltInFile kFiles[] = {{
{}  }};
  return kFiles;
}}
)";

std::string definition_of(const std::string& name, std::span<const PackedTree> trees) {
  std::string text = fmt::format("  static constexpr syntax::PackedTree {}[] = {{\n", name);
  for (const PackedTree tree : trees)
    text += fmt::format("{{{},{},{},{}}},\n", +tree.form, +tree.child_count, tree.offset, tree.size);
  return text + "  };\n";
}

bool embed(const char* output, std::span<char* const> paths) {
  Diagnostics diagnostics;
  std::string definitions;
  std::string entries;
  for (size_t position = 0; position < paths.size(); ++position) {
    std::ifstream file(paths[position], std::ios::binary);
    const Source source{paths[position], {std::istreambuf_iterator(file), {}}};
    std::string trees = "{}";
    if (source.name.ends_with(".rules")) {
      trees = fmt::format("kTrees{}", position);
      definitions += definition_of(trees, pack(parse(source, Tests::skip, diagnostics), source.text));
    }
    entries += fmt::format("    {{\"{}\"sv, R\"embedded({})embedded\"sv, {}}},\n", source.name, source.text, trees);
  }
  for (const Diagnostic& diagnostic : diagnostics.sorted()) std::cerr << diagnostic.rendered << '\n';
  if (diagnostics.empty()) fmt::output_file(output).print(kOutline, definitions, entries);
  return diagnostics.empty();
}

}  // namespace
}  // namespace regraft::syntax

// NOLINTNEXTLINE(bugprone-exception-escape): that fails the build, with the exception's message.
int main(int count, char** arguments) {
  return regraft::syntax::embed(arguments[1], std::span(arguments, count).subspan(2)) ? 0 : 1;
}
