// A hint that memory is needed soon.
#pragma once

#include <cstddef>
#include <cstdint>

namespace eigenpose::detail {

constexpr int kCacheLine = 64;

// The address need not be valid. It is static, so that each instruction set has its own copy, and
// always inlined, since GCC would drop a call that has no other effect.
#ifdef __GNUC__
[[gnu::always_inline]] static inline void prefetch(const void* base, std::ptrdiff_t bytes = 0) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave its array
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::intptr_t>(base) + bytes));
}
#else
static inline void prefetch(const void* /*base*/, std::ptrdiff_t /*bytes*/ = 0) {}
#endif

// The items from `from` up to `to`.
template <class T>
static inline void prefetch_all(const T* items, std::ptrdiff_t from, std::ptrdiff_t to) {
  constexpr std::ptrdiff_t kBytes = sizeof(T);
  for (std::ptrdiff_t at = from * kBytes; at < to * kBytes; at += kCacheLine) {
    prefetch(items, at);
  }
}

} // namespace eigenpose::detail
