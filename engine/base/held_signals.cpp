#include "engine/base/held_signals.hpp"

#include <algorithm>
#include <array>

namespace regraft::engine {
namespace {

constexpr std::array kEndingSignals{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ};

thread_local int holders = 0;
thread_local sigset_t held_in_thread;

sigset_t signals_that_would_end_us() {
  sigset_t blocked;
  ::pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  sigset_t ending;
  ::sigemptyset(&ending);
  for (const int signal : kEndingSignals) {
    struct sigaction action{};
    ::sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_DFL && ::sigismember(&blocked, signal) == 0) ::sigaddset(&ending, signal);
  }
  return ending;
}

}  // namespace

HeldSignals::HeldSignals() {
  if (holders++ == 0) held_in_thread = signals_that_would_end_us();
  held_ = held_in_thread;
  ::pthread_sigmask(SIG_BLOCK, &held_, nullptr);
}

HeldSignals::~HeldSignals() {
  if (--holders == 0) ::pthread_sigmask(SIG_UNBLOCK, &held_, nullptr);
}

bool HeldSignals::is_one_waiting() const {
  sigset_t waiting;
  ::sigpending(&waiting);
  return std::ranges::any_of(kEndingSignals, [&](int signal) {
    return ::sigismember(&held_, signal) == 1 && ::sigismember(&waiting, signal) == 1;
  });
}

}  // namespace regraft::engine
