#include "engine/language/rule_files.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/predicate.hpp>

#include "engine/base/confinement.hpp"

namespace regraft::engine {
namespace {

using syntax::Form;
using syntax::Tree;

constexpr std::string_view kExtension = ".rules";

std::string_view dialect_of(std::string_view built_in_path) { return built_in_path.substr(0, built_in_path.find('/')); }

/// The same for every path that leads to one file.
std::string identity_of(const std::filesystem::path& path) {
  std::error_code ignored;
  const std::filesystem::path resolved = std::filesystem::weakly_canonical(path, ignored);
  return (resolved.empty() ? path : resolved).string();
}

std::string file_named(std::string_view import) {
  if (import.starts_with('"')) import = import.substr(1, import.size() - 2);
  return fmt::format("{}{}", import, boost::iends_with(import, kExtension) ? "" : kExtension);
}

}  // namespace

std::string dialect_hint(std::string_view dialect, std::span<const BuiltInFile> built_in) {
  std::vector<std::string_view> dialects;
  for (const BuiltInFile& file : built_in) {
    if (file.path.find("/pipelines/") != std::string_view::npos) dialects.push_back(dialect_of(file.path));
  }
  return syntax::did_you_mean(dialect, dialects);
}

const Definition* RuleFile::find(std::string_view name) const {
  if (const auto own = definitions.find(name); own != definitions.end()) return &own->second;
  for (const RuleFile* import : imports) {
    if (const auto found = import->definitions.find(name); found != import->definitions.end()) return &found->second;
  }
  return nullptr;
}

std::vector<std::string_view> RuleFile::visible_names() const {
  std::vector<std::string_view> names;
  names.reserve(definitions.size());
  for (const auto& [name, definition] : definitions) names.push_back(name);
  for (const RuleFile* import : imports) {
    for (const auto& [name, definition] : import->definitions) names.push_back(name);
  }
  return names;
}

RuleFiles::RuleFiles(LoadRequest request, Program& program, syntax::Diagnostics& diagnostics)
    : program_(program),
      diagnostics_(diagnostics),
      built_in_(request.built_in),
      settings_(std::move(request.settings)),
      needless_(request.needless) {
  program.dialect = request.dialect;
  for (syntax::Source& source : request.files) {
    const RuleFile*& file = by_path_[{false, identity_of(source.name)}];
    if (file == nullptr) file = &add(std::move(source), false, request.tests);
  }
  // Imports add to the files while they are gone through.
  size_t resolved = 0;
  for (; resolved < files_.size(); ++resolved) resolve_imports(files_[resolved]);
  add_dialect_files();
  for (; resolved < files_.size(); ++resolved) resolve_imports(files_[resolved]);
  if (request.query) add_query(*std::move(request.query));
}

void RuleFiles::add_dialect_files() {
  for (const BuiltInFile& file : built_in_) {
    if (dialect_of(file.path) == program_.dialect && file.path.ends_with(kExtension)) built_in_file(file.path);
  }
}

void RuleFiles::add_query(syntax::Source source) {
  query_ = {.source = &program_.sources.emplace_back(std::move(source)), .dialect = program_.dialect};
  query_.forest = parse_part(*query_.source, syntax::Part::pattern, diagnostics_);
  for (const RuleFile& file : files_) query_.imports.push_back(&file);
}

RuleFile& RuleFiles::add(syntax::Source source, bool is_only_imported, syntax::Tests tests) {
  const syntax::Source& kept = program_.sources.emplace_back(std::move(source));
  RuleFile& file = files_.emplace_back(RuleFile{&kept, parse(kept, tests, diagnostics_), false, is_only_imported});
  index(file);
  return file;
}

void RuleFiles::index(RuleFile& file) {
  const auto error = [&](const Tree& name, std::string message) {
    diagnostics_.error(*file.source, name.text, std::move(message));
  };
  for (const Tree& tree : file.forest.trees) {
    if (tree.form == Form::dialect || tree.form == Form::phase) {
      std::string_view& setting = tree.form == Form::dialect ? file.dialect : file.phase;
      if (!setting.empty()) error(tree, fmt::format("a file has one such line, and this one has `{}`", setting));
      setting = tree[0].text;
    } else if (tree.form == Form::function || tree.form == Form::pattern || tree.form == Form::fact ||
               tree.form == Form::param) {
      const auto [entry, is_new] = file.definitions.try_emplace(tree[0].text, Definition{&file, &tree});
      if (is_new) continue;
      error(tree[0], fmt::format("`{}` is already defined at {}", tree[0].text, place_of(*file.source, entry->first)));
    } else if (tree.form == Form::broken) {
      for (const Tree& name : tree.children) file.definitions.try_emplace(name.text, Definition{&file, &tree});
    }
  }
  if (program_.dialect.empty()) program_.dialect = file.dialect;
  if (!file.dialect.empty() && file.dialect != program_.dialect) {
    diagnostics_.error(
        *file.source, file.dialect,
        fmt::format("this file is for `{}`, and the dialect at hand is `{}`", file.dialect, program_.dialect));
  }
}

void RuleFiles::resolve_imports(RuleFile& file) {
  for (const Tree& tree : file.forest.trees) {
    if (tree.form != Form::import) continue;
    if (const RuleFile* found = imported(file, tree[0].text)) {
      file.imports.push_back(found);
      continue;
    }
    std::vector<std::string_view> names;
    for (const BuiltInFile& candidate : built_in_) names.push_back(candidate.path.substr(0, candidate.path.rfind('.')));
    diagnostics_.error(*file.source, tree[0].text,
                       fmt::format("`{}` is neither beside this file nor built in{}", file_named(tree[0].text),
                                   syntax::did_you_mean(tree[0].text, names)));
  }
}

const RuleFile* RuleFiles::built_in_file(std::string_view path) {
  const auto found = std::ranges::find(built_in_, path, &BuiltInFile::path);
  if (found == built_in_.end()) return nullptr;
  const RuleFile*& file = by_path_[{true, std::string(path)}];
  if (file != nullptr) return file;
  const syntax::Source& kept =
      program_.sources.emplace_back(syntax::Source{std::string(path), std::string(found->text)});
  RuleFile& added =
      files_.emplace_back(RuleFile{&kept, unpack(found->trees, kept.text), true, dialect_of(path) != program_.dialect});
  index(added);
  return file = &added;
}

const RuleFile* RuleFiles::imported(const RuleFile& importer, std::string_view name) {
  const std::string relative = file_named(name);
  const std::filesystem::path beside = std::filesystem::path(importer.source->name).parent_path() / relative;
  std::error_code ignored;
  if (importer.is_built_in || !is_regular_file(beside, ignored)) return built_in_file(relative);
  if (!may_name_as_rules(importer.source->name, beside)) {
    diagnostics_.error(*importer.source, name, std::string(kRulesOutOfReach));
    return nullptr;
  }
  const RuleFile*& file = by_path_[{false, identity_of(beside)}];
  if (file == nullptr) file = &add(read_source(beside), true, syntax::Tests::skip);
  return file;
}

}  // namespace regraft::engine
