#include "engine/api/programs.hpp"

#include "engine/api/natives.hpp"

namespace regraft::engine {

std::vector<syntax::Source> read_sources(std::span<const std::filesystem::path> files,
                                         std::span<const RuleText> texts) {
  std::vector<syntax::Source> sources;
  for (const std::filesystem::path& file : files) sources.push_back(read_source(file));
  for (const RuleText& text : texts) {
    // A file that is named twice is loaded once, which would lose a text.
    if (std::ranges::count(sources, text.name, &syntax::Source::name) > 0) {
      throw Error(text.name + ": two sources of rules have this name");
    }
    sources.push_back({text.name, text.text});
  }
  return sources;
}

std::shared_ptr<const Program> load_with_built_in(LoadRequest request, const Natives& natives) {
  struct Loaded {
    std::shared_ptr<const NativeRegistry> registry;
    std::unique_ptr<const Program> program;
  };
  const auto loaded = std::make_shared<Loaded>(Loaded{registry_with(natives)});
  request.built_in = built_in_files();
  loaded->program = load_program(std::move(request), *loaded->registry);
  return {loaded, loaded->program.get()};
}

std::shared_ptr<const Program> load_with_built_in(const std::string& dialect,
                                                  std::span<const std::filesystem::path> files, syntax::Tests tests,
                                                  const Natives& natives) {
  return load_with_built_in({.dialect = dialect, .files = read_sources(files), .tests = tests}, natives);
}

}  // namespace regraft::engine
