#include "engine/api/programs.hpp"

#include "engine/native/kernels/kernels.hpp"

namespace regraft::engine {

std::unique_ptr<const Program> load_with_built_in(const std::string& dialect,
                                                  std::span<const std::filesystem::path> files, syntax::Tests tests) {
  return load_with_built_in({.dialect = dialect, .tests = tests}, files);
}

std::unique_ptr<const Program> load_with_built_in(LoadRequest request, std::span<const std::filesystem::path> files) {
  static const NativeRegistry natives = [] {
    NativeRegistry registry;
    add_kernels(registry);
    return registry;
  }();
  request.built_in = built_in_files();
  for (const std::filesystem::path& file : files) request.files.push_back(read_source(file));
  return load_program(std::move(request), natives);
}

}  // namespace regraft::engine
