#pragma once

#include <optional>

#include "engine/graph/graph.hpp"

namespace regraft::engine {

/// Nothing if the domain is not imported. Of several imports the last holds.
inline std::optional<int> find_opset(std::span<const OpsetImport> opsets, std::string_view domain) {
  std::optional<int> version;
  for (const OpsetImport& opset : opsets) {
    if (opset.domain == domain) version = opset.version;
  }
  return version;
}

}  // namespace regraft::engine
