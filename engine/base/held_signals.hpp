#pragma once

#include <csignal>

namespace regraft::engine {

/// While one lives, signals that would end the process wait in this thread and in those that it starts, so that
/// destructors can tidy up first. A signal that the program handles, ignores or blocks is left alone.
class HeldSignals {
 public:
  HeldSignals();
  /// The thread's last one lets a waiting signal through.
  ~HeldSignals();
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;

  [[nodiscard]] bool is_one_waiting() const;

 private:
  sigset_t held_{};
};

}  // namespace regraft::engine
