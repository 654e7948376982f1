// Every kernel, written once. An instruction set's file includes this inside an anonymous
// namespace, after it has defined:
//
//   kLanes, F (kLanes floats), I (kLanes int32, or twice as many int16)
//   load, store, splat, add, sub, mul, fma, min, sum, smallest, pair_sums, transpose
//   at_most (a bit for each lane), lowest_bit
//   load_pairs, splat_pair, zero, add, madd, to_float, store_rounded, madd_bytes, add16

constexpr int kCacheLine = 64;

// Frames and knots come from far caches in runs too short for the CPU to see coming.
constexpr int kReadAhead = 2048; // bytes

// A hint, so the address need not be valid.
void prefetch([[maybe_unused]] const void* base, [[maybe_unused]] std::ptrdiff_t bytes) {
#ifdef __GNUC__
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave its array
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::intptr_t>(base) + bytes),
                     0, 3);
#endif
}

#include "algebra.inl"
#include "resample.inl"
#include "cells.inl"

constexpr Kernels kernels_named(const char* name) noexcept {
  return {name,     kLanes, resample, halve, shrink_usual,  normalize, project,
          quantize, whiten, whiten_four, score,    argmin, dot,       sextic};
}
