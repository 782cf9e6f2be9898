// libFuzzer's entry. $REGRAFT_FUZZ_TARGET names the target, so that one program serves for all.
#include <cstdint>
#include <cstdlib>

#include "tests/fuzz/targets.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const char* target = std::getenv("REGRAFT_FUZZ_TARGET");  // NOLINT(concurrency-mt-unsafe)
  regraft::engine::try_input(target != nullptr ? target : "", {reinterpret_cast<const char*>(data), size});
  return 0;
}
