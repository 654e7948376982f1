// Stands in for the compiler's header, so that the AVX-512 kernels run on a CPU without AVX-512.
#pragma once

#define SIMDE_NO_NATIVE
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>

// What SIMDe 0.7 lacks.
namespace shim {

template <class To, class From> To bits_of(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

using Floats = std::array<float, 16>;
using Integers = std::array<std::int32_t, 16>;

inline __m512 cvtepi32_ps(__m512i a) {
  const auto in = bits_of<Integers>(a);
  Floats out;
  std::transform(in.begin(), in.end(), out.begin(), [](std::int32_t x) { return float(x); });
  return bits_of<__m512>(out);
}

inline __m512i cvtepu8_epi32(__m128i a) {
  const auto in = bits_of<std::array<std::uint8_t, 16>>(a);
  Integers out;
  std::copy(in.begin(), in.end(), out.begin());
  return bits_of<__m512i>(out);
}

inline __m256 cvtpd_ps(__m512d a) {
  const auto in = bits_of<std::array<double, 8>>(a);
  std::array<float, 8> out;
  std::transform(in.begin(), in.end(), out.begin(), [](double x) { return float(x); });
  return bits_of<__m256>(out);
}

// As on the CPU, NaN and whatever is out of range give the lowest integer.
inline __m512i cvtps_epi32(__m512 a) {
  const auto in = bits_of<Floats>(a);
  Integers out;
  std::transform(in.begin(), in.end(), out.begin(), [](float x) {
    return std::abs(x) < 0x1p31F ? std::int32_t(std::nearbyint(x)) : INT32_MIN;
  });
  return bits_of<__m512i>(out);
}

inline __m512i mulhi_epu16(__m512i a, __m512i b) {
  auto x = bits_of<std::array<std::uint16_t, 32>>(a);
  const auto y = bits_of<std::array<std::uint16_t, 32>>(b);
  std::transform(x.begin(), x.end(), y.begin(), x.begin(),
                 [](std::uint32_t p, std::uint32_t q) { return std::uint16_t(p * q >> 16U); });
  return bits_of<__m512i>(x);
}

inline float reduce_add_ps(__m512 a) {
  const auto in = bits_of<Floats>(a);
  return std::accumulate(in.begin(), in.end(), 0.0F);
}

inline float reduce_min_ps(__m512 a) {
  const auto in = bits_of<Floats>(a);
  return *std::min_element(in.begin(), in.end());
}

inline unsigned tzcnt_u32(unsigned a) { return a == 0 ? 32 : __builtin_ctz(a); }

} // namespace shim

// SIMDe 0.7 gives this alias four arguments.
#undef _mm512_madd_epi16
#define _mm512_madd_epi16 simde_mm512_madd_epi16

#define _mm512_cvtepi32_ps shim::cvtepi32_ps
#define _mm512_cvtepu8_epi32 shim::cvtepu8_epi32
#define _mm512_cvtpd_ps shim::cvtpd_ps
#define _mm512_cvtps_epi32 shim::cvtps_epi32
#define _mm512_mulhi_epu16 shim::mulhi_epu16
#define _mm512_reduce_add_ps shim::reduce_add_ps
#define _mm512_reduce_min_ps shim::reduce_min_ps
#define _tzcnt_u32 shim::tzcnt_u32
