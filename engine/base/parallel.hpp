#pragma once

#include <cstddef>
#include <functional>

namespace regraft::engine {

/// The cores that this process may run on, up to the few that memory can keep busy.
size_t useful_threads();

/// Runs each of the tasks, which are numbered from 0 and started in order, on up to `threads` threads. The caller's
/// is thread 0. Once a task throws no more are started, and the exception reaches the caller when the others are done.
void in_parallel(size_t tasks, size_t threads, const std::function<void(size_t task, size_t thread)>& run);

}  // namespace regraft::engine
