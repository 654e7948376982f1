// The kernels on AVX-512 F and BW.
#define EIGENPOSE_SECTION avx512

#include <immintrin.h>

#include <cmath>
#include <cstring>

#include "kernels.hpp"
#include "prefetch.hpp"

namespace eigenpose::detail {
namespace {

constexpr int kLanes = 16;
using F = __m512;
// GCC copies a running sum at every step unless its type has uint32 lanes, as the intrinsics add.
#ifdef __GNUC__
using I = std::uint32_t __attribute__((vector_size(64)));
#else
using I = __m512i;
#endif
__m512i raw(I a) { return __m512i(a); }

F load(const float* from) { return _mm512_loadu_ps(from); }
F load_doubles(const void* from) {
  const auto half = [&](std::ptrdiff_t first) {
    return _mm256_castps_pd(
        _mm512_cvtpd_ps(_mm512_loadu_pd(static_cast<const double*>(from) + first)));
  };
  return _mm512_castpd_ps(_mm512_insertf64x4(_mm512_castpd256_pd512(half(0)), half(8), 1));
}
void store(float* to, F a) { _mm512_storeu_ps(to, a); }
F splat(float value) { return _mm512_set1_ps(value); }
F add(F a, F b) { return _mm512_add_ps(a, b); }
F sub(F a, F b) { return _mm512_sub_ps(a, b); }
F mul(F a, F b) { return _mm512_mul_ps(a, b); }
F fma(F a, F b, F c) { return _mm512_fmadd_ps(a, b, c); }
F min(F a, F b) { return _mm512_min_ps(a, b); }
F divide(F a, F b) { return _mm512_div_ps(a, b); }
F square_root(F a) { return _mm512_sqrt_ps(a); }
F where_less(F a, F b, F value) {
  return _mm512_maskz_mov_ps(_mm512_cmp_ps_mask(a, b, _CMP_LT_OQ), value);
}
F bytes_to_floats(const std::uint8_t* from) {
  return _mm512_cvtepi32_ps(
      _mm512_cvtepu8_epi32(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from))));
}
float sum(F a) { return _mm512_reduce_add_ps(a); }
float smallest(F a) { return _mm512_reduce_min_ps(a); }

unsigned at_most(F a, F b) { return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ); }
int lowest_bit(unsigned bits) { return static_cast<int>(_tzcnt_u32(bits)); }

// Every second lane of a and then of b, from lane `first` on.
F alternate(F a, F b, int first) {
  const __m512i even = _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
  return _mm512_permutex2var_ps(a, _mm512_add_epi32(even, _mm512_set1_epi32(first)), b);
}
F pair_sums(F a, F b) { return add(alternate(a, b, 0), alternate(a, b, 1)); }

inline void load_neighbours(const float* from, const int* places, F* out) {
  float pairs[2 * kLanes];
  for (std::ptrdiff_t lane = 0; lane < kLanes; ++lane) {
    std::memcpy(pairs + 2 * lane, from + places[lane], 2 * sizeof(float));
  }
  out[0] = alternate(load(pairs), load(pairs + kLanes), 0);
  out[1] = alternate(load(pairs), load(pairs + kLanes), 1);
}

// Each round rotates the eight bits of an element's position by one; four swap row and column.
inline void transpose(F* rows) {
  for (int round = 0; round < 4; ++round) {
    F next[kLanes];
    for (std::ptrdiff_t i = 0; i < kLanes / 2; ++i) {
      next[i] = alternate(rows[2 * i], rows[2 * i + 1], 0);
      next[i + kLanes / 2] = alternate(rows[2 * i], rows[2 * i + 1], 1);
    }
    for (int i = 0; i < kLanes; ++i) {
      rows[i] = next[i];
    }
  }
}

I load_bytes(const void* from) { return I(_mm512_loadu_si512(from)); }
I load_pairs(const void* from) { return load_bytes(from); }
I splat_pair(const std::int16_t* pair) {
  std::int32_t bits = 0;
  std::memcpy(&bits, pair, sizeof bits);
  return I(_mm512_set1_epi32(bits));
}
I splat_four_pairs(const std::int16_t* from) {
  return I(_mm512_broadcast_i32x4(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from))));
}
I zero() { return I(_mm512_setzero_si512()); }
I add(I a, I b) { return I(_mm512_add_epi32(raw(a), raw(b))); }
I add16(I a, I b) { return I(_mm512_add_epi16(raw(a), raw(b))); }
I sub(I a, I b) { return I(_mm512_sub_epi32(raw(a), raw(b))); }
I bits_and(I a, std::int32_t mask) { return I(_mm512_and_si512(raw(a), _mm512_set1_epi32(mask))); }
template <int Bits> I shifted_up(I a) { return I(_mm512_slli_epi32(raw(a), Bits)); }
template <int Bits> I shifted_down(I a) { return I(_mm512_srli_epi32(raw(a), Bits)); }
I mul16(I a, I b) { return I(_mm512_mullo_epi16(raw(a), raw(b))); }
I mul16_high(I a, I b) { return I(_mm512_mulhi_epu16(raw(a), raw(b))); }
I mul16_rounded(I a, I b) { return I(_mm512_mulhrs_epi16(raw(a), raw(b))); }
I splat16(int value) { return I(_mm512_set1_epi16(static_cast<short>(value))); }
I mean16(I a, I b) { return I(_mm512_avg_epu16(raw(a), raw(b))); }
F as_floats(I a) { return _mm512_castsi512_ps(raw(a)); }
I high_bytes(I a) { return I(_mm512_srli_epi16(raw(a), 8)); }
I raise_bytes(I a) { return I(_mm512_slli_epi16(raw(a), 8)); }
I madd(I a, I b) { return I(_mm512_madd_epi16(raw(a), raw(b))); }
F to_float(I a) { return _mm512_cvtepi32_ps(raw(a)); }

void store_rounded(std::int16_t* to, const F* a) {
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(to),
                      _mm512_cvtsepi32_epi16(_mm512_cvtps_epi32(*a)));
}

I madd_bytes(const std::uint8_t* from, const std::uint8_t* weights) {
  return I(_mm512_maddubs_epi16(raw(load_pairs(from)), raw(load_pairs(weights))));
}

I madd_signed_bytes(I a, I b) { return I(_mm512_maddubs_epi16(raw(a), raw(b))); }

#include "kernels.inl"

} // namespace

const Kernels kAvx512Kernels = kernels_named("avx512");

} // namespace eigenpose::detail
