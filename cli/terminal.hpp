#pragma once

#include <atomic>
#include <cstdio>
#include <string_view>
#include <thread>

namespace regraft::cli {

/// Whether a person is looking at it, on something that can erase a line.
bool is_terminal(std::FILE* stream);

/// Prints diagnostics and diffs: in colour on a terminal, unless NO_COLOR is set.
void print_marked(std::FILE* stream, std::string_view text);

/// A line on stderr that says what is going on. It appears after a second, and is erased with this object.
class ProgressLine {
 public:
  explicit ProgressLine(bool is_shown);

  std::atomic<const char*> activity = "reading";
  std::atomic<size_t> steps = 0;

 private:
  void show(const std::stop_token& stop) const;

  std::jthread thread_;
};

}  // namespace regraft::cli
