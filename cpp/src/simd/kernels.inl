// Every kernel, written once. An instruction set's file includes this inside an anonymous
// namespace, after it has defined:
//
//   kLanes, F (kLanes floats), I (kLanes int32, or twice as many int16)
//   load, store, splat, add, sub, mul, fma, min, sum, smallest, first_equal, evens, transpose
//   load_pairs, splat_pair, zero, add, madd, to_float, store_rounded, byte_pair_sums, add16

#include "algebra.inl"
#include "cells.inl"
#include "resample.inl"

constexpr Kernels kernels_named(const char* name) {
  return {name,     kLanes, resample, halve,  normalize, project,
          quantize, whiten, score,    argmin, dot,       sextic};
}
