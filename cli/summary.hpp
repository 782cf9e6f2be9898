#pragma once

#include <regraft/optimizer.hpp>

namespace regraft::cli {

/// All that one `run` did.
struct Outcome {
  size_t bytes_before = 0;
  size_t bytes_after = 0;
  double seconds = 0;
  Report report;
};

/// A short table for people.
std::string summary(const Outcome& outcome);

}  // namespace regraft::cli
