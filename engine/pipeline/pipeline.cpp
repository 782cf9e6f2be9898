#include "engine/pipeline/pipeline.hpp"

#include <fmt/format.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/yaml.h>

#include <array>
#include <deque>
#include <regraft/error.hpp>

#include "engine/language/load.hpp"
#include "engine/pipeline/phase_order.hpp"

namespace regraft::engine {
namespace {

constexpr size_t kMostExtensions = 16;
// Aliases could otherwise repeat names without bound.
constexpr size_t kMostNames = 10'000;
constexpr size_t kLongestName = 4096;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr auto kPipelineKeys = std::to_array<std::string_view>({"dialect", "extends", "rules", "phases"});
constexpr auto kPhaseKeys =
    std::to_array<std::string_view>({"after", "before", "enabled", "includes", "fold", "merge"});

class PipelineReader {
 public:
  PipelineReader(std::string_view dialect, std::span<const BuiltInFile> built_in)
      : dialect_(dialect), built_in_(built_in) {}

  Pipeline read_all(const std::string& name_or_path) {
    read(name_or_path, {});
    throw_if_any(diagnostics_);
    pipeline_.phases = ordered(phases_, diagnostics_);
    throw_if_any(diagnostics_);
    return pipeline_;
  }

 private:
  using Visit = std::function<void(const Mention& key, const YAML::Node& value)>;

  void read(const std::string& name_or_path, const std::filesystem::path& folder) {
    if (sources_.size() >= kMostExtensions)
      throw Error(fmt::format("{}: the pipelines extend each other without end", sources_.front().name));
    if (name_or_path.find_first_of("./") != std::string::npos) return read(read_source(folder / name_or_path));
    const std::string prefix = fmt::format("{}/pipelines/", dialect_);
    std::vector<std::string_view> names{"none"};
    for (const BuiltInFile& file : built_in_) {
      if (!file.path.starts_with(prefix)) continue;
      const std::string_view name =
          names.emplace_back(file.path.substr(prefix.size(), file.path.rfind('.') - prefix.size()));
      if (name == name_or_path) return read({std::string(file.path), std::string(file.text)});
    }
    pipeline_.folds_elsewhere = name_or_path == "default";
    if (name_or_path == "default" || name_or_path == "none") return;
    throw Error(fmt::format("there is no pipeline {:?} among {}{}", name_or_path, fmt::join(names, ", "),
                            syntax::did_you_mean(name_or_path, names)));
  }

  void read(syntax::Source text) {
    if (text.text.starts_with(kByteOrderMark)) text.text.erase(0, kByteOrderMark.size());
    const syntax::Source& source = sources_.emplace_back(std::move(text));
    YAML::Node root;
    try {
      root = YAML::Load(source.text);
    } catch (const YAML::DeepRecursion& failure) {
      return error(mention(source, failure.mark, ""), "this nests too deep");
    } catch (const YAML::Exception& failure) {
      return error(mention(source, failure.mark, ""), failure.msg);
    }
    if (root.IsNull()) return error(mention(source, root.Mark(), ""), "the pipeline is empty");
    const std::filesystem::path folder = std::filesystem::path(source.name).parent_path();
    for_each_entry(source, root, kPipelineKeys, [&](const Mention& key, const YAML::Node& value) {
      for (const Mention& base : key.name == "extends" ? words(source, value) : std::vector<Mention>())
        read(base.name, folder);
    });
    for_each_entry(source, root, kPipelineKeys, [&](const Mention& key, const YAML::Node& value) {
      if (key.name == "phases")
        return for_each_entry(source, value, {}, [&](auto& name, auto& settings) { read_phase(name, settings); });
      for (const Mention& word : words(source, value)) {
        if (key.name == "rules") pipeline_.rule_files.push_back(folder / word.name);
        if (key.name == "dialect" && word.name != dialect_) {
          error(word, fmt::format("this pipeline is for `{}`, and the dialect at hand is `{}`", word.name, dialect_));
        }
      }
    });
  }

  void read_phase(const Mention& name, const YAML::Node& settings) {
    auto found = std::ranges::find(phases_, name.name, [](const PhaseEntry& each) { return each.settings.name; });
    PhaseEntry& phase = found != phases_.end() ? *found : phases_.emplace_back(PhaseEntry{name, {name.name}});
    for_each_entry(*name.source, settings, kPhaseKeys, [&](const Mention& key, const YAML::Node& value) {
      if (key.name == "after" || key.name == "before" || key.name == "includes") {
        (key.name == "after"    ? phase.after
         : key.name == "before" ? phase.before
                                : phase.includes) = words(*name.source, value);
        return;
      }
      bool& flag = key.name == "enabled" ? phase.settings.is_enabled
                   : key.name == "fold"  ? phase.settings.folds
                                         : phase.settings.merges;
      if (!YAML::convert<bool>::decode(value, flag)) error(key, fmt::format("`{}` is `true` or `false`", key.name));
    });
  }

  /// With no keys, any are allowed.
  void for_each_entry(const syntax::Source& source, const YAML::Node& map, std::span<const std::string_view> keys,
                      const Visit& visit) {
    if (map.IsNull()) return;
    if (!map.IsMap()) return error(mention(source, map.Mark(), ""), "expected lines of the form `key: value`");
    std::set<std::string> seen;
    for (const auto& entry : map) {
      const Mention key = mention(source, entry.first.Mark(), entry.first.Scalar());
      if (!seen.insert(key.name).second) {
        error(key, fmt::format("`{}` is given twice", key.name));
      } else if (keys.empty() || std::ranges::count(keys, key.name) > 0) {
        visit(key, entry.second);
      } else {
        const std::string hint = syntax::did_you_mean(key.name, keys);
        error(key, fmt::format("unknown key `{}`{}", key.name,
                               hint.empty() ? fmt::format("; the keys are {}", fmt::join(keys, ", ")) : hint));
      }
    }
  }

  /// One word, or a list of them.
  std::vector<Mention> words(const syntax::Source& source, const YAML::Node& value) {
    std::vector<Mention> found;
    const auto add = [&](const YAML::Node& word) {
      const Mention named = mention(source, word.Mark(), word.Scalar());
      word.IsScalar() ? found.push_back(named) : error(named, "expected a name, or a list of names");
    };
    if (!value.IsSequence()) add(value);
    for (size_t position = 0; value.IsSequence() && position < value.size(); ++position) add(value[position]);
    return found;
  }

  Mention mention(const syntax::Source& source, const YAML::Mark& mark, const std::string& name) {
    const size_t offset = std::min(static_cast<size_t>(std::max(mark.pos, 0)), source.text.size());
    const std::string_view span = std::string_view(source.text).substr(offset, name.size());
    if (++name_count_ > kMostNames || name.size() > kLongestName) {
      throw Error(fmt::format("{}: a pipeline holds at most {} names of up to {} bytes, those of aliases included",
                              place_of(source, span), kMostNames, kLongestName));
    }
    return {name, &source, span};
  }

  void error(const Mention& where, std::string message) {
    diagnostics_.error(*where.source, where.span, std::move(message));
  }

  std::string_view dialect_;
  std::span<const BuiltInFile> built_in_;
  std::deque<syntax::Source> sources_;
  syntax::Diagnostics diagnostics_;
  std::vector<PhaseEntry> phases_;
  Pipeline pipeline_;
  size_t name_count_ = 0;
};

}  // namespace

Pipeline load_pipeline(const std::string& name_or_path, std::string_view dialect,
                       std::span<const BuiltInFile> built_in) {
  return PipelineReader(dialect, built_in).read_all(name_or_path);
}

}  // namespace regraft::engine
