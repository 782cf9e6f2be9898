#pragma once

#include <string_view>

namespace regraft::engine {

struct Trial {
  bool is_read = false;
  size_t rewrites = 0;
};

/// Reads `input` as "rules", "onnx", "ir", "yaml" (or JSON) or "text", runs the default pipeline, writes the result and
/// reads it back. In the last three, what follows a NUL is the file of weights. Bad input is no failure, so whatever
/// this throws is a fault of ours.
Trial try_input(std::string_view target, std::string_view input);

}  // namespace regraft::engine
