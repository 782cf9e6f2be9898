#include "engine/formats/document/file.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include "engine/formats/document/dump.hpp"
#include "engine/formats/document/fields.hpp"
#include "engine/formats/document/load.hpp"
#include "engine/formats/document/spelling.hpp"
#include "engine/formats/document/tensors.hpp"
#include "grammar/diagnostics.hpp"
#include "regraft/error.hpp"

namespace regraft::engine::document {
namespace {

namespace fs = std::filesystem;

std::string contents_of(InputFiles& files) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string text = files.read_model();
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  // yaml-cpp knows LF and CRLF, but not CR by itself.
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  return text;
}

void check_encoding(std::string_view text) {
  std::string_view rest = text;
  for (take_plain(rest); !rest.empty(); take_plain(rest)) {
    const size_t offset = text.size() - rest.size();
    const char32_t code = take_character(rest).value_or(0);
    if (code == 0) throw Mistake(offset, "this is not UTF-8 text; save it as UTF-8");
    if (code < U' ' && code != U'\t' && code != U'\n' && code != U'\r') {
      throw Mistake(offset, fmt::format("the control character {} needs an escape", cite(text.substr(offset, 1))));
    }
  }
}

void check_version(const Item& model) {
  const Item* version = model.find("regraft");
  if (version == nullptr) {
    throw Mistake(model.offset, fmt::format("this is no graph file: it lacks `regraft: {}`", kSchemaVersion));
  }
  if (integer_of<int>(*version) != kSchemaVersion) {
    throw Mistake(version->offset, fmt::format("the file is of version {}, and this Regraft reads version {}",
                                               version->text, kSchemaVersion));
  }
}

std::shared_ptr<const MappedFile> open_data(InputFiles& files, const Item& model) {
  const Item* location = model.find("data");
  if (location == nullptr) return nullptr;
  try {
    return files.map_data(text_of(*location));
  } catch (const Error& error) {
    throw Mistake(location->offset, fmt::format("the data file {}", error.what()));
  }
}

uint64_t hash_of(const Item& item, uint64_t seed) {
  seed = XXH3_64bits_withSeed(item.key.data(), item.key.size(), seed + static_cast<uint64_t>(item.form));
  seed = XXH3_64bits_withSeed(item.text.data(), item.text.size(), seed + item.items.size());
  for (const Item& each : item.items) seed = hash_of(each, seed);
  return seed;
}

/// A format writes an unedited graph from its `extra`s, which would undo an edit that was made in the file.
/// This tells whether one was. It leaves out the contents of large tensors, which no `extra` repeats.
std::string fingerprint(const Graph& graph) { return fmt::format("x{:016x}", hash_of(dump(graph, Detail::whole), 0)); }

Graph read_source(syntax::Source& source, InputFiles& files, const Notation& notation) {
  check_encoding(source.text);
  Item model = notation.parse(source.text);
  check_version(model);
  Graph graph = load(model, {files, open_data(files, model)});
  const Item* unedited = model.find("unedited");
  const std::string stated = unedited != nullptr ? text_of(*unedited) : "";
  model = {};  // The fingerprint builds a tree of its own.
  graph.edited = stated.empty() || stated != fingerprint(graph);
  return graph;
}

Item whole_document(const Graph& graph, DataFile& data) {
  Item model = Item::map("regraft", Item::word(std::to_string(kSchemaVersion)));
  const std::string unedited = graph.edited ? "" : fingerprint(graph);  // First, so that two trees are never held.
  Item contents =
      dump(graph, Detail::whole, [&](const Tensor& tensor, Item& into) { store_tensor(tensor, into, data); });
  if (data.is_used()) model.add("data", Item::string(data.path().filename().string()));
  if (!graph.edited) model.add("unedited", Item::string(unedited));
  std::ranges::move(contents.items, std::back_inserter(model.items));
  return model;
}

}  // namespace

Graph read_graph(InputFiles& files, const Notation& notation) {
  syntax::Source source{.name = files.path().string(), .text = contents_of(files)};
  try {
    return read_source(source, files, notation);
  } catch (const Mistake& mistake) {
    syntax::Diagnostics diagnostics;
    diagnostics.error(source, std::string_view(source.text).substr(std::min(mistake.offset, source.text.size()), 0),
                      "");
    const syntax::Diagnostic place = diagnostics.sorted().front();
    throw Error(fmt::format("{}:{}:{}: {}", place.file, place.line, place.column, mistake.what()));
  }
}

size_t write_graph(const Graph& graph, const fs::path& path, const InputFiles& inputs, const Notation& notation) {
  DataFile data(path);
  std::string text;
  try {
    text = notation.emit(whole_document(graph, data));
  } catch (const Error& error) {
    throw Error(fmt::format("{}: cannot be written: {}", path.string(), error.what()));
  }
  FileLayout layout;
  layout.append(text);
  return write_with_data(path, layout, data, inputs, [&](const fs::path& replaced) {
    InputFiles old_files(replaced);
    std::string old_text = contents_of(old_files);
    check_encoding(old_text);
    const Item model = notation.parse(old_text);
    const Item* location = model.find("data");
    return location != nullptr ? std::set{text_of(*location)} : std::set<std::string>();
  });
}

}  // namespace regraft::engine::document
