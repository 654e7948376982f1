// Fetching memory that is needed soon, while the CPU is busy with something else.
//
// A CPU has few requests to memory in flight, and stalls on more. So a long run is fetched a few
// lines at a time, wherever a query waits on arithmetic. The functions are static for the reason
// that kernels.hpp gives.
#pragma once

#include "prefetch.hpp"

namespace eigenpose::detail {

struct ReadAhead {
  std::uintptr_t next, end;
};

// Aims at the `lead` bytes from `needed` on, less what has been fetched already.
static inline void follow(ReadAhead& ahead, const void* needed, std::uintptr_t lead) {
  const auto from = reinterpret_cast<std::uintptr_t>(needed);
  ahead = {ahead.next < from || ahead.next > from + 2 * lead ? from : ahead.next, from + lead};
}

template <int Lines = 8> static inline void advance(ReadAhead& ahead) {
  if (ahead.next < ahead.end) {
    for (int line = 0; line < Lines; ++line, ahead.next += kCacheLine) {
      prefetch(nullptr, static_cast<std::ptrdiff_t>(ahead.next));
    }
  }
}

} // namespace eigenpose::detail
