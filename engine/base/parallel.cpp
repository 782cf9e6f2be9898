#include "engine/base/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace regraft::engine {

size_t useful_threads() {
  constexpr size_t kMostThreads = 8;
  cpu_set_t allowed;
  // It fails where there are more cores than the set can hold.
  if (::sched_getaffinity(0, sizeof allowed, &allowed) != 0) return kMostThreads;
  return std::min<size_t>(CPU_COUNT(&allowed), kMostThreads);
}

void in_parallel(size_t tasks, size_t threads, const std::function<void(size_t, size_t)>& run) {
  std::atomic<size_t> next = 0;
  const auto work = [&](size_t thread) {
    try {
      for (size_t task = next++; task < tasks; task = next++) run(task, thread);
    } catch (...) {
      next = tasks;
      throw;
    }
  };
  std::vector<std::future<void>> others;  // Destroying one waits for it, should this thread throw.
  for (size_t thread = 1; thread < std::min(threads, tasks); ++thread) others.push_back(std::async(work, thread));
  work(0);
  for (std::future<void>& other : others) other.get();
}

}  // namespace regraft::engine
