// The kernels on AVX2 with FMA.
#define EIGENPOSE_SECTION avx2

#include <immintrin.h>

#include <cmath>
#include <cstring>

#include "kernels.hpp"
#include "prefetch.hpp"

namespace eigenpose::detail {
namespace {

constexpr int kLanes = 8;
using F = __m256;
// GCC copies a running sum at every step unless its type has uint32 lanes, as the intrinsics add.
#ifdef __GNUC__
using I = std::uint32_t __attribute__((vector_size(32)));
#else
using I = __m256i;
#endif
__m256i raw(I a) { return __m256i(a); }

F load(const float* from) { return _mm256_loadu_ps(from); }
F load_doubles(const void* from) {
  const auto* doubles = static_cast<const double*>(from);
  return _mm256_set_m128(_mm256_cvtpd_ps(_mm256_loadu_pd(doubles + 4)),
                         _mm256_cvtpd_ps(_mm256_loadu_pd(doubles)));
}
void store(float* to, F a) { _mm256_storeu_ps(to, a); }
F splat(float value) { return _mm256_set1_ps(value); }
F add(F a, F b) { return _mm256_add_ps(a, b); }
F sub(F a, F b) { return _mm256_sub_ps(a, b); }
F mul(F a, F b) { return _mm256_mul_ps(a, b); }
F fma(F a, F b, F c) { return _mm256_fmadd_ps(a, b, c); }
F min(F a, F b) { return _mm256_min_ps(a, b); }
F divide(F a, F b) { return _mm256_div_ps(a, b); }
F square_root(F a) { return _mm256_sqrt_ps(a); }
F where_less(F a, F b, F value) { return _mm256_and_ps(_mm256_cmp_ps(a, b, _CMP_LT_OQ), value); }
F bytes_to_floats(const std::uint8_t* from) {
  return _mm256_cvtepi32_ps(
      _mm256_cvtepu8_epi32(_mm_loadl_epi64(reinterpret_cast<const __m128i*>(from))));
}

// Broadcasts and blends, which cost less than a gather or than inserts.
inline void load_neighbours(const float* from, const int* places, F* out) {
  const auto pair = [&](int lane) {
    double bits = 0;
    std::memcpy(&bits, from + places[lane], sizeof bits);
    return _mm256_set1_pd(bits);
  };
  const auto four = [&](int lane) {
    return _mm256_castpd_ps(_mm256_blend_pd(_mm256_blend_pd(pair(lane), pair(lane + 1), 0xA),
                                            _mm256_blend_pd(pair(lane + 4), pair(lane + 5), 0xA),
                                            0xC));
  };
  const F a = four(0);
  const F b = four(2);
  out[0] = _mm256_shuffle_ps(a, b, 0x88);
  out[1] = _mm256_shuffle_ps(a, b, 0xDD);
}

template <F (*Combine)(F, F)> float reduce(F a) {
  a = Combine(a, _mm256_permute2f128_ps(a, a, 1));
  a = Combine(a, _mm256_shuffle_ps(a, a, 0x4E));
  return _mm256_cvtss_f32(Combine(a, _mm256_shuffle_ps(a, a, 0xB1)));
}
float sum(F a) { return reduce<add>(a); }
float smallest(F a) { return reduce<min>(a); }

unsigned at_most(F a, F b) {
  return static_cast<unsigned>(_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_LE_OQ)));
}
int lowest_bit(unsigned bits) { return static_cast<int>(_tzcnt_u32(bits)); }

F pair_sums(F a, F b) {
  const F sums = _mm256_add_ps(_mm256_shuffle_ps(a, b, 0x88), _mm256_shuffle_ps(a, b, 0xDD));
  return _mm256_castpd_ps(_mm256_permute4x64_pd(_mm256_castps_pd(sums), 0xD8));
}

inline void transpose(F* rows) {
  F pairs[kLanes];
  F quads[kLanes];
  for (int i = 0; i < kLanes; i += 2) {
    pairs[i] = _mm256_unpacklo_ps(rows[i], rows[i + 1]);
    pairs[i + 1] = _mm256_unpackhi_ps(rows[i], rows[i + 1]);
  }
  for (int i = 0; i < kLanes; i += 4) {
    for (int half = 0; half < 2; ++half) {
      quads[i + 2 * half] = _mm256_shuffle_ps(pairs[i + half], pairs[i + half + 2], 0x44);
      quads[i + 2 * half + 1] = _mm256_shuffle_ps(pairs[i + half], pairs[i + half + 2], 0xEE);
    }
  }
  for (int i = 0; i < 4; ++i) {
    rows[i] = _mm256_permute2f128_ps(quads[i], quads[i + 4], 0x20);
    rows[i + 4] = _mm256_permute2f128_ps(quads[i], quads[i + 4], 0x31);
  }
}

I load_pairs(const void* from) { return I(_mm256_loadu_si256(static_cast<const __m256i*>(from))); }
// For a vector that is used twice: GCC would load it once for each use.
I load_bytes(const void* from) { return I(_mm256_lddqu_si256(static_cast<const __m256i*>(from))); }
I splat_pair(const std::int16_t* pair) {
  std::int32_t bits = 0;
  std::memcpy(&bits, pair, sizeof bits);
  return I(_mm256_set1_epi32(bits));
}
I splat_four_pairs(const std::int16_t* from) {
  return I(_mm256_broadcastsi128_si256(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from))));
}
I zero() { return I(_mm256_setzero_si256()); }
I add(I a, I b) { return I(_mm256_add_epi32(raw(a), raw(b))); }
I add16(I a, I b) { return I(_mm256_add_epi16(raw(a), raw(b))); }
I sub(I a, I b) { return I(_mm256_sub_epi32(raw(a), raw(b))); }
I bits_and(I a, std::int32_t mask) { return I(_mm256_and_si256(raw(a), _mm256_set1_epi32(mask))); }
template <int Bits> I shifted_up(I a) { return I(_mm256_slli_epi32(raw(a), Bits)); }
template <int Bits> I shifted_down(I a) { return I(_mm256_srli_epi32(raw(a), Bits)); }
I mul16(I a, I b) { return I(_mm256_mullo_epi16(raw(a), raw(b))); }
I mul16_high(I a, I b) { return I(_mm256_mulhi_epu16(raw(a), raw(b))); }
I mul16_rounded(I a, I b) { return I(_mm256_mulhrs_epi16(raw(a), raw(b))); }
I splat16(int value) { return I(_mm256_set1_epi16(static_cast<short>(value))); }
I mean16(I a, I b) { return I(_mm256_avg_epu16(raw(a), raw(b))); }
F as_floats(I a) { return _mm256_castsi256_ps(raw(a)); }
I high_bytes(I a) { return I(_mm256_srli_epi16(raw(a), 8)); }
I raise_bytes(I a) { return I(_mm256_slli_epi16(raw(a), 8)); }
I madd(I a, I b) { return I(_mm256_madd_epi16(raw(a), raw(b))); }
F to_float(I a) { return _mm256_cvtepi32_ps(raw(a)); }

void store_rounded(std::int16_t* to, const F* a) {
  const __m256i packed = _mm256_packs_epi32(_mm256_cvtps_epi32(a[0]), _mm256_cvtps_epi32(a[1]));
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), _mm256_permute4x64_epi64(packed, 0xD8));
}

I madd_bytes(const std::uint8_t* from, const std::uint8_t* weights) {
  return I(_mm256_maddubs_epi16(raw(load_pairs(from)), raw(load_pairs(weights))));
}

I madd_signed_bytes(I a, I b) { return I(_mm256_maddubs_epi16(raw(a), raw(b))); }

#include "kernels.inl"

} // namespace

const Kernels kAvx2Kernels = kernels_named("avx2");

} // namespace eigenpose::detail
