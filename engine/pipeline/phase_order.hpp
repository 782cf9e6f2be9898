#pragma once

#include "engine/pipeline/pipeline.hpp"
#include "grammar/diagnostics.hpp"

namespace regraft::engine {

/// A name, and where a file has it.
struct Mention {
  std::string name;
  const syntax::Source* source = nullptr;
  std::string_view span;
};

struct PhaseEntry {
  Mention mention;
  PhaseSettings settings;
  std::vector<Mention> after;
  std::vector<Mention> before;
  std::vector<Mention> includes;
  bool is_switched = false;  ///< On or off, which people do to a phase that is there already.
};

/// As listed, except that a phase is moved up to before those that must follow it. Reports unknown names and cycles.
std::vector<PhaseSettings> ordered(std::span<const PhaseEntry> phases, syntax::Diagnostics& diagnostics);

}  // namespace regraft::engine
