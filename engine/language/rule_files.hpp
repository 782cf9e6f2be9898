#pragma once

#include <deque>
#include <map>

#include "engine/language/load.hpp"

namespace regraft::engine {

struct RuleFile;

/// A `fn`, `pattern`, `fact` or `param`, or what a syntax error left of any definition.
struct Definition {
  const RuleFile* file = nullptr;
  const syntax::Tree* tree = nullptr;
};

struct RuleFile {
  const syntax::Source* source = nullptr;
  syntax::Forest forest;
  bool is_built_in = false;
  bool is_only_imported = false;  ///< Then its rules and tests take no part.
  std::string_view dialect;
  std::string_view phase;
  std::vector<const RuleFile*> imports;
  std::map<std::string_view, Definition> definitions;

  /// Among its own definitions, and then those of its imports. Null if there is none of that name.
  [[nodiscard]] const Definition* find(std::string_view name) const;
  [[nodiscard]] std::vector<std::string_view> visible_names() const;
};

/// A "did you mean" for a dialect whose name is near that of a built-in one, or empty.
std::string dialect_hint(std::string_view dialect, std::span<const BuiltInFile> built_in);

/// The parsed files of a program, with their imports resolved. Users' files come first.
class RuleFiles {
 public:
  /// Sets the program's dialect, and keeps the texts in it.
  RuleFiles(LoadRequest request, Program& program, syntax::Diagnostics& diagnostics);

  [[nodiscard]] const std::deque<RuleFile>& all() const { return files_; }
  /// Its one tree is an arm. Null if there is none.
  [[nodiscard]] const RuleFile* query() const { return query_.forest.trees.empty() ? nullptr : &query_; }
  [[nodiscard]] const std::map<std::string, std::string>& settings() const { return settings_; }
  [[nodiscard]] std::span<const BuiltInFile> built_in() const { return built_in_; }
  [[nodiscard]] const Needless& needless() const { return needless_; }

 private:
  RuleFile& add(syntax::Source source, bool is_only_imported, syntax::Tests tests);

  void add_dialect_files();
  void add_query(syntax::Source source);
  void index(RuleFile& file);
  void resolve_imports(RuleFile& file);
  const RuleFile* built_in_file(std::string_view path);
  const RuleFile* imported(const RuleFile& importer, std::string_view name);

  Program& program_;
  syntax::Diagnostics& diagnostics_;
  std::span<const BuiltInFile> built_in_;
  std::map<std::string, std::string> settings_;
  Needless needless_;
  std::deque<RuleFile> files_;
  RuleFile query_;
  std::map<std::pair<bool, std::string>, const RuleFile*> by_path_;  ///< Whether it is built in, and its path.
};

}  // namespace regraft::engine
