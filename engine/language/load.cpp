#include "engine/language/load.hpp"

#include <regraft/error.hpp>

#include "engine/base/mapped_file.hpp"
#include "engine/language/checker.hpp"

namespace regraft::engine {
namespace {

Diagnostic published(const syntax::Diagnostic& found) {
  return {found.file, found.line, found.column, found.message, found.rendered};
}

}  // namespace

syntax::Source read_source(const std::filesystem::path& path) {
  const MappedFile file(path);
  std::string text(file.bytes().size(), '\0');
  file.read(0, std::as_writable_bytes(std::span(text)));
  if (text.find('\0') != std::string::npos)
    throw Error(path.string() + ": this is not UTF-8 text; if it is UTF-16, save it as UTF-8");
  // With carriage returns alone for line ends, a first comment would swallow the file.
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  return {path.string(), std::move(text)};
}

std::unique_ptr<const Program> load_program(LoadRequest request, const NativeRegistry& natives) {
  auto program = std::make_unique<Program>();
  syntax::Diagnostics diagnostics;
  const RuleFiles files(std::move(request), *program, diagnostics);
  Checker(files, natives, *program, diagnostics).check_all();
  throw_if_any(diagnostics);
  return program;
}

Diagnostic diagnose(const Program& program, std::string_view span, std::string_view label, std::string message) {
  const auto holds_span = [&](const syntax::Source& source) {
    const std::less_equal<> in_order;
    return in_order(source.text.data(), span.data()) && in_order(span.data(), source.text.data() + source.text.size());
  };
  const auto source = std::ranges::find_if(program.sources, holds_span);
  if (source == program.sources.end()) return {.message = message, .rendered = message};
  return published(syntax::diagnose(*source, span, label, std::move(message)));
}

void throw_if_any(const syntax::Diagnostics& diagnostics) {
  if (diagnostics.empty()) return;
  std::vector<Diagnostic> all;
  std::string text;
  for (const syntax::Diagnostic& found : diagnostics.sorted()) {
    all.push_back(published(found));
    text += (text.empty() ? "" : "\n") + found.rendered;
  }
  throw Error(text, std::move(all));
}

}  // namespace regraft::engine
