#include "cli/signals.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "cli/commands.hpp"

namespace regraft::cli {
namespace {

namespace fs = std::filesystem;

std::string last_words;
fs::path output_folder;

/// It arises only where a mapping is read, never within the allocator, so it may allocate.
void on_bus_error(int /*signal*/) {
  static std::atomic_flag is_handled;
  while (is_handled.test_and_set()) ::pause();  // Another thread is ending the process.
  const std::string own = fmt::format(".regraft-{}-", ::getpid());
  std::error_code ignored;
  for (const fs::path& file : fs::directory_iterator(output_folder, ignored)) {
    if (file.filename().string().starts_with(own)) fs::remove(file, ignored);
  }
  [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, last_words.data(), last_words.size());
  std::_Exit(kFailed);
}

}  // namespace

void fail_cleanly_if_cut_short(const fs::path& model, const fs::path& output) {
  last_words = fmt::format("regraft: {}: it or its data was cut short, or became unreadable, while it was in use\n",
                           model.string());
  if (!output.empty()) output_folder = "." / output.parent_path();
  static_cast<void>(std::signal(SIGBUS, on_bus_error));
}

void take_no_signals_in_this_thread() {
  sigset_t all;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_BLOCK, &all, nullptr);
}

}  // namespace regraft::cli
