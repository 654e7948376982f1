// Every kernel, written once. An instruction set's file includes this inside an anonymous
// namespace, after it has defined:
//
//   kLanes, F (kLanes floats), I (kLanes int32, or twice as many int16)
//   load, load_doubles, store, splat, add, sub, mul, fma, min, sum, smallest, pair_sums, transpose
//   divide, square_root, where_less (a value where a < b, else 0), bytes_to_floats
//   load_neighbours (the floats at kLanes places, and those after them)
//   at_most (a bit for each lane), lowest_bit
//   load_pairs, splat_pair, splat_four_pairs, zero, add, madd, to_float, store_rounded (kMaxLanes)
//   madd_bytes, add16, raise_bytes (each int16 shifted left by 8)
//   madd_signed_bytes (bytes below 128 times signed bytes, in pairs)
//   load_bytes, sub, bits_and, shifted_up, shifted_down (each uint32), high_bytes (of each uint16)
//   mul16, mul16_high, mean16 (each uint16; the mean rounds up), as_floats (the same bits)
//   splat16, mul16_rounded (each int16, over 2^15)

#include "readers.inl"

#include "algebra.inl"
#include "cells.inl"
#include "features.inl"
#include "fit.inl"
#include "project.inl"
#include "resample.inl"
#include "shrink.inl"

constexpr Kernels kernels_named(const char* name) noexcept {
  return {name,      kLanes,         resample,
          halve,     shrink,         shrink_usual,
          normalize, project<false>, project_mirrored,
          quantize,  subtract_blend, dots,
          whiten,    score,          least,
          argmin,    list_at_most,   kFitKernels,
          kHotCode};
}
