#include "engine/pipeline/phase_order.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

namespace regraft::engine {

std::vector<PhaseSettings> ordered(std::span<const PhaseEntry> phases, syntax::Diagnostics& diagnostics) {
  std::vector<std::string_view> names;
  for (const PhaseEntry& phase : phases) names.emplace_back(phase.settings.name);
  const auto for_each_known = [&](const std::vector<Mention>& mentions, const auto& visit) {
    for (const Mention& mention : mentions) {
      const auto found = std::ranges::find(names, mention.name);
      if (found != names.end()) {
        visit(static_cast<size_t>(found - names.begin()));
        continue;
      }
      diagnostics.error(*mention.source, mention.span,
                        fmt::format("unknown phase `{}`{}", mention.name, syntax::did_you_mean(mention.name, names)));
    }
  };
  std::vector<std::set<size_t>> earlier(phases.size());
  for (size_t phase = 0; phase < phases.size(); ++phase) {
    for_each_known(phases[phase].after, [&](size_t other) { earlier[phase].insert(other); });
    for_each_known(phases[phase].before, [&](size_t other) { earlier[other].insert(phase); });
  }

  std::vector<PhaseSettings> order;
  std::vector<bool> is_placed(phases.size());
  std::vector<std::string_view> waiting;
  const std::function<void(size_t)> place = [&](size_t phase) {
    if (is_placed[phase]) return;
    if (const auto again = std::ranges::find(waiting, names[phase]); again != waiting.end()) {
      const Mention& where = phases[phase].mention;
      diagnostics.error(*where.source, where.span,
                        fmt::format("the phases form a cycle: {} after {}", fmt::join(again, waiting.end(), " after "),
                                    names[phase]));
      return;
    }
    waiting.push_back(names[phase]);
    std::ranges::for_each(earlier[phase], place);
    waiting.pop_back();
    is_placed[phase] = true;
    order.push_back(phases[phase].settings);
    for_each_known(phases[phase].includes, [&](size_t other) { order.back().includes.emplace_back(names[other]); });
  };
  for (size_t phase = 0; phase < phases.size(); ++phase) place(phase);
  return order;
}

}  // namespace regraft::engine
