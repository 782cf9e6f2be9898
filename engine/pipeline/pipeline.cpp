#include "engine/pipeline/pipeline.hpp"

#include <fmt/format.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/yaml.h>

#include <array>
#include <deque>
#include <regraft/error.hpp>

#include "engine/base/confinement.hpp"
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
constexpr auto kTruths = std::to_array<std::string_view>({"true", "false"});

bool is_path(std::string_view name) { return name.find_first_of("./") != std::string::npos; }

bool looks_like_a_pipeline(const std::string& text) try {
  const YAML::Node root = YAML::Load(text);
  const auto is_known = [](const auto& entry) { return std::ranges::count(kPipelineKeys, entry.first.Scalar()) > 0; };
  return root.IsMap() &&
         std::all_of(root.begin(), root.end(), is_known);  // NOLINT(modernize-use-ranges): it is no range.
} catch (const YAML::Exception&) {
  return false;
}

class PipelineReader {
 public:
  PipelineReader(std::string_view dialect, std::span<const BuiltInFile> built_in)
      : dialect_(dialect), built_in_(built_in) {}

  Pipeline read_all(const std::string& name_or_path) {
    is_path(name_or_path) ? read(read_source(name_or_path)) : read_built_in(name_or_path);
    throw_if_any(diagnostics_);
    if (is_path(name_or_path)) note_likely_slips();
    pipeline_.phases = ordered(phases_, diagnostics_);
    throw_if_any(diagnostics_);
    return pipeline_;
  }

 private:
  using Visit = std::function<void(const Mention& key, const YAML::Node& value)>;

  void extend(const Mention& base) {
    if (sources_.size() >= kMostExtensions)
      throw Error(fmt::format("{}: the pipelines extend each other without end", sources_.front().name));
    if (!is_path(base.name)) return read_built_in(base.name);
    syntax::Source source = read_source(path_of(base));
    // Messages quote what is wrong, which must not give away a private file.
    if (is_in_reach_of(base.source->name, source.name) || looks_like_a_pipeline(source.text))
      return read(std::move(source));
    error(base, "this leads out of the folder, to what is no valid pipeline");
  }

  void add_rules(const Mention& file) {
    if (!may_name_as_rules(file.source->name, path_of(file))) return error(file, std::string(kRulesOutOfReach));
    pipeline_.rule_files.push_back(path_of(file));
  }

  static std::filesystem::path path_of(const Mention& file) {
    return std::filesystem::path(file.source->name).parent_path() / file.name;
  }

  /// A misspelled phase would be a new one, and the settings that were meant for the old one would be lost.
  void note_likely_slips() {
    const Pipeline standard = load_pipeline("default", dialect_, built_in_);
    for (const PhaseEntry& phase : phases_) {
      std::vector<std::string_view> known;
      known.reserve(standard.phases.size());
      for (const PhaseSettings& other : standard.phases) known.emplace_back(other.name);
      for (const PhaseEntry& other : std::span(phases_.data(), &phase - phases_.data())) {
        if (other.mention.source != phase.mention.source) known.emplace_back(other.settings.name);
      }
      const auto& [name, source, span] = phase.mention;
      std::string hint = syntax::did_you_mean(name, known);
      const bool may_be_new = !phase.is_switched && (hint.empty() || !phase.includes.empty());
      if (may_be_new || std::ranges::count(known, name) > 0) continue;
      if (hint.empty() && !standard.phases.empty())
        hint =
            fmt::format("; the built-in ones are {}", fmt::join(std::span(known).first(standard.phases.size()), ", "));
      const auto [file, line, column, message, rendered] =
          syntax::diagnose(*source, span, "error", fmt::format("no rule has the phase `{}`{}", name, hint));
      pipeline_.likely_slips[name] = {file, line, column, message, rendered};
    }
  }

  void read_built_in(const std::string& wanted) {
    const std::string prefix = fmt::format("{}/pipelines/", dialect_);
    std::vector<std::string_view> names{"none"};
    for (const BuiltInFile& file : built_in_) {
      if (!file.path.starts_with(prefix)) continue;
      const std::string_view name =
          names.emplace_back(file.path.substr(prefix.size(), file.path.rfind('.') - prefix.size()));
      if (name == wanted) return read({std::string(file.path), std::string(file.text)});
    }
    pipeline_.folds_elsewhere = wanted == "default";
    if (wanted == "default" || wanted == "none") return;
    throw Error(fmt::format("there is no pipeline {:?} among {}{}", wanted, fmt::join(names, ", "),
                            syntax::did_you_mean(wanted, names)));
  }

  void read(syntax::Source text) {
    if (text.text.starts_with(kByteOrderMark)) text.text.erase(0, kByteOrderMark.size());
    const syntax::Source& source = sources_.emplace_back(std::move(text));
    const YAML::Node root = parse(source);
    for_each_entry(source, root, kPipelineKeys, [&](const Mention& key, const YAML::Node& value) {
      for (const Mention& base : key.name == "extends" ? words(source, value) : std::vector<Mention>()) extend(base);
    });
    for_each_entry(source, root, kPipelineKeys, [&](const Mention& key, const YAML::Node& value) {
      if (key.name == "phases")
        return for_each_entry(source, value, {}, [&](auto& name, auto& settings) { read_phase(name, settings); });
      for (const Mention& word : words(source, value)) {
        if (key.name == "rules") add_rules(word);
        if (key.name == "dialect" && word.name != dialect_) {
          error(word, fmt::format("this pipeline is for `{}`, and the dialect at hand is `{}`", word.name, dialect_));
        }
      }
    });
  }

  /// Null after an error.
  YAML::Node parse(const syntax::Source& source) {
    const auto refuse = [&](const YAML::Mark& mark, std::string cause) {
      error(mention(source, mark, ""), std::move(cause));
      return YAML::Node();
    };
    try {
      const YAML::Node root = YAML::Load(source.text);
      if (root.IsNull()) return refuse({}, "the pipeline is empty");
      const size_t start =
          std::min(source.text.find("\n---", root.Mark().pos), source.text.find("\n...", root.Mark().pos));
      if (start == std::string::npos || YAML::Load(source.text.substr(start + 4)).IsNull()) return root;
      YAML::Mark second;
      second.pos = static_cast<int>(start + 1);
      return refuse(second, "a pipeline is one YAML document, and here a second begins");
    } catch (const YAML::DeepRecursion& failure) {
      return refuse(failure.mark, "this nests too deep");
    } catch (const YAML::Exception& failure) {
      const bool has_tabs = source.text.find("\n\t") != std::string::npos;
      return refuse(failure.mark, failure.msg + (has_tabs ? "; indent with spaces, not tabs" : ""));
    }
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
      phase.is_switched = phase.is_switched || key.name == "enabled";
      bool& flag = key.name == "enabled" ? phase.settings.is_enabled
                   : key.name == "fold"  ? phase.settings.folds
                                         : phase.settings.merges;
      if (!YAML::convert<bool>::decode(value, flag)) {
        error(key, fmt::format("`{}` is `true` or `false`{}", key.name, syntax::did_you_mean(value.Scalar(), kTruths)));
      }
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
