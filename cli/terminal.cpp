#include "cli/terminal.hpp"

#include <fmt/color.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <cstdlib>

#include "cli/signals.hpp"

namespace regraft::cli {
namespace {

using Colour = fmt::terminal_color;
using namespace std::chrono_literals;

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string coloured(std::string_view line) {
  const auto paint = [&](size_t start, size_t length, const fmt::text_style& style) {
    const std::string_view part = line.substr(start, length);
    return fmt::format("{}{}{}", line.substr(0, start), fmt::styled(part, style), line.substr(start + part.size()));
  };
  constexpr size_t kRest = std::string_view::npos;
  if (line.starts_with("- ")) return paint(0, kRest, fg(Colour::red));
  if (line.starts_with("+ ")) return paint(0, kRest, fg(Colour::green));
  if (line.starts_with("step ")) return paint(0, kRest, fmt::emphasis::bold);
  if (const size_t caret = line.find_first_not_of(" |"); caret != kRest && line[caret] == '^')
    return paint(caret, kRest, fg(Colour::green));
  for (const auto& [label, colour] :
       std::initializer_list<std::pair<std::string_view, Colour>>{{" error:", Colour::red},
                                                                  {" failed:", Colour::red},
                                                                  {" warning:", Colour::magenta},
                                                                  {" miss:", Colour::yellow},
                                                                  {" note:", Colour::cyan}}) {
    if (const size_t start = line.find(label); start != kRest)
      return paint(start + 1, label.size() - 1, fg(colour) | fmt::emphasis::bold);
  }
  return std::string(line);
}

}  // namespace

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0 && environment("TERM") != "dumb"; }

void print_marked(std::FILE* stream, std::string_view text) {
  if (!environment("NO_COLOR").empty() || !is_terminal(stream)) return fmt::print(stream, "{}", text);
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    fmt::print(stream, "{}{}", coloured(line), text.substr(line.size(), 1));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
}

ProgressLine::ProgressLine(bool is_shown) {
  if (is_shown) thread_ = std::jthread([this](const std::stop_token& stop) { show(stop); });
}

void ProgressLine::show(const std::stop_token& stop) const {
  take_no_signals_in_this_thread();
  constexpr const char* kErase = "\r\033[K";
  const auto start = std::chrono::steady_clock::now();
  std::mutex mutex;
  std::unique_lock lock(mutex);
  const auto sleeps_through = [&](std::chrono::milliseconds time) {
    return !std::condition_variable_any().wait_for(lock, stop, time, [&] { return stop.stop_requested(); });
  };
  if (!sleeps_through(1s)) return;
  do {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    const std::string count = steps > 0 ? fmt::format(", {} steps", steps.load()) : "";
    std::fputs(fmt::format("{}{}: {:.1f} s{}", kErase, activity.load(), elapsed.count(), count).c_str(), stderr);
  } while (sleeps_through(100ms));
  std::fputs(kErase, stderr);
}

}  // namespace regraft::cli
