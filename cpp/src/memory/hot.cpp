#include "memory/hot.hpp"

#include <utility>

#include "simd/prefetch.hpp"

namespace eigenpose::detail {
namespace {

// The CPU's own clock, at a few GHz. The system's may take a system call.
// Elsewhere time stands still, so nothing is fetched.
std::uint64_t ticks() {
#if defined(__GNUC__) && defined(__x86_64__)
  return __builtin_ia32_rdtsc();
#else
  return 0;
#endif
}

} // namespace

HotMemory::HotMemory(Code kernels) : code_{kHotCode, kernels} {}

EIGENPOSE_HOT void HotMemory::fetch_if_cold() {
  constexpr std::uint64_t kLongAgo = 1'000'000; // ticks
  const std::uint64_t now = ticks();
  if (now - std::exchange(last_, now) < kLongAgo) {
    return;
  }
  for (const void* end : ends_) {
    prefetch(end);
  }
  for (const auto& [begin, end] : code_) {
    prefetch_all(begin, 0, end - begin);
  }
}

} // namespace eigenpose::detail
