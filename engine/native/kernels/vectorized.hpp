#pragma once

namespace regraft::engine::kernels {

#ifdef __x86_64__
template <class Loop>
[[gnu::target("avx2"), gnu::flatten]] auto with_avx2(Loop loop) {
  return loop();
}
#endif

/// Runs a loop that is compiled twice: for every processor, and for those with wider vectors. It should capture by
/// value, since the compiler must otherwise assume that a store changes its bounds.
template <class Loop>
auto vectorized(Loop loop) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return with_avx2(loop);
#endif
  return loop();
}

}  // namespace regraft::engine::kernels
