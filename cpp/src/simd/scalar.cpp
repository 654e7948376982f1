// The kernels in portable C++, on 128-bit vectors that a compiler maps to whatever the CPU has.

#define EIGENPOSE_SECTION scalar

#include <cmath>
#include <cstring>

#include "kernels.hpp"
#include "prefetch.hpp"
#include "vector.hpp"

#if defined(__SSE2__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#define EIGENPOSE_SSE2
#include <emmintrin.h>
#endif

namespace eigenpose::detail {
namespace {

constexpr int kLanes = 4;
using F = Vector<float>::Type;
using I = Vector<std::uint32_t>::Type; // unsigned, so that sums wrap
using Halves = Vector<std::uint16_t>::Type;

template <class To> To bytes_as(const void* from) {
  To to;
  std::memcpy(&to, from, sizeof to);
  return to;
}
template <class To, class From> To as(From from) { return bytes_as<To>(&from); }

template <class To, class Lane> To each(Lane lane) {
  return To{lane(0), lane(1), lane(2), lane(3)};
}

// For an operation that a compiler knows only as a loop over arrays.
template <class Operation> I each_half(I a, I b, Operation operation) {
  std::uint16_t x[2 * kLanes];
  std::uint16_t y[2 * kLanes];
  std::memcpy(x, &a, sizeof x);
  std::memcpy(y, &b, sizeof y);
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC unroll 1
#endif
  for (int i = 0; i < 2 * kLanes; ++i) {
    x[i] = static_cast<std::uint16_t>(operation(std::uint32_t{x[i]}, std::uint32_t{y[i]}));
  }
  return bytes_as<I>(x);
}

F load(const float* from) { return bytes_as<F>(from); }
F load_doubles(const void* from) {
  double wide[kLanes];
  std::memcpy(wide, from, sizeof wide);
  return each<F>([&](int i) { return static_cast<float>(wide[i]); });
}
void store(float* to, F a) { std::memcpy(to, &a, sizeof a); }
F splat(float value) { return F{value, value, value, value}; }
F add(F a, F b) { return a + b; }
F sub(F a, F b) { return a - b; }
F mul(F a, F b) { return a * b; }
F fma(F a, F b, F c) { return a * b + c; }
F min(F a, F b) { return lesser(a, b); }
F divide(F a, F b) {
  return each<F>([&](int i) { return a[i] / b[i]; });
}
F square_root(F a) {
  return each<F>([&](int i) { return sqrtf(a[i]); });
}
F where_less(F a, F b, F value) { return kept_if_less(a, b, value); }
F bytes_to_floats(const std::uint8_t* from) {
  return each<F>([&](int i) { return static_cast<float>(from[i]); });
}
inline void load_neighbours(const float* from, const int* places, F* out) {
  out[0] = each<F>([&](int i) { return from[places[i]]; });
  out[1] = each<F>([&](int i) { return from[places[i] + 1]; });
}

F swap_pairs(F a) { return F{a[2], a[3], a[0], a[1]}; }
float sum(F a) {
  a = a + swap_pairs(a);
  return a[0] + a[1];
}
float smallest(F a) {
  a = min(a, swap_pairs(a));
  return a[0] < a[1] ? a[0] : a[1];
}

F pair_sums(F a, F b) { return F{a[0], a[2], b[0], b[2]} + F{a[1], a[3], b[1], b[3]}; }

inline void transpose(F* rows) {
  const auto low = [](F a, F b) { return F{a[0], b[0], a[1], b[1]}; };
  const auto high = [](F a, F b) { return F{a[2], b[2], a[3], b[3]}; };
  const F mixed[kLanes] = {low(rows[0], rows[2]), low(rows[1], rows[3]), high(rows[0], rows[2]),
                           high(rows[1], rows[3])};
  for (int i = 0; i < kLanes; i += 2) {
    rows[i] = low(mixed[i], mixed[i + 1]);
    rows[i + 1] = high(mixed[i], mixed[i + 1]);
  }
}

I splat_bits(std::uint32_t bits) { return I{bits, bits, bits, bits}; }
I load_bytes(const void* from) { return bytes_as<I>(from); }
I load_pairs(const std::int16_t* from) { return load_bytes(from); }
I splat_pair(const std::int16_t* pair) { return splat_bits(bytes_as<std::uint32_t>(pair)); }
I splat_four_pairs(const std::int16_t* from) { return load_pairs(from); }
I zero() { return I{}; }
I add(I a, I b) { return a + b; }
I sub(I a, I b) { return a - b; }
I bits_and(I a, std::int32_t mask) { return a & splat_bits(static_cast<std::uint32_t>(mask)); }
template <int Bits> I shifted_up(I a) { return a << Bits; }
template <int Bits> I shifted_down(I a) { return a >> Bits; }
I add16(I a, I b) { return as<I>(as<Halves>(a) + as<Halves>(b)); }
I mul16(I a, I b) { return as<I>(as<Halves>(a) * as<Halves>(b)); }
I high_bytes(I a) { return as<I>(as<Halves>(a) >> 8); }
I raise_bytes(I a) { return as<I>(as<Halves>(a) << 8); }
I mul16_high(I a, I b) {
  return each_half(a, b, [](std::uint32_t x, std::uint32_t y) { return x * y >> 16U; });
}
// The high half of the product, doubled, and rounded by the low half.
I mul16_rounded(I a, I b) {
  const I high = each_half(a, b, [](std::uint32_t x, std::uint32_t y) {
    return static_cast<std::uint32_t>(static_cast<std::int16_t>(x) *
                                      static_cast<std::int16_t>(y)) >>
           16U;
  });
  const Halves low = as<Halves>(mul16(a, b)) >> 14;
  return add16(add16(high, high), as<I>(low - (low >> 1)));
}
I splat16(int value) { return splat_bits(static_cast<std::uint16_t>(value) * 0x10001U); }
I mean16(I a, I b) {
  return each_half(a, b, [](std::uint32_t x, std::uint32_t y) { return (x + y + 1) >> 1U; });
}
F as_floats(I a) { return as<F>(a); }
F to_float(I a) {
  const auto whole = as<Vector<std::int32_t>::Type>(a);
  return each<F>([&](int i) { return static_cast<float>(whole[i]); });
}

I madd_bytes(const std::uint8_t* from, const std::uint8_t* weights) {
  const I x = load_bytes(from);
  const I y = load_bytes(weights);
  return add16(mul16(bits_and(x, 0x00FF00FF), bits_and(y, 0x00FF00FF)),
               mul16(high_bytes(x), high_bytes(y)));
}

I madd_signed_bytes(I a, I b) {
  const auto signed_high = [](I pairs) {
    return as<I>(as<Vector<std::int16_t>::Type>(pairs) >> 8);
  };
  return add16(mul16(bits_and(a, 0x00FF00FF), signed_high(raise_bytes(b))),
               mul16(high_bytes(a), signed_high(b)));
}

// Every x86-64 CPU has an instruction for each of these three, which GCC does not find by itself.
#ifdef EIGENPOSE_SSE2
unsigned at_most(F a, F b) {
  return static_cast<unsigned>(_mm_movemask_ps(_mm_cmple_ps(as<__m128>(a), as<__m128>(b))));
}
I madd(I a, I b) { return as<I>(_mm_madd_epi16(as<__m128i>(a), as<__m128i>(b))); }
void store_rounded(std::int16_t* to, const F* a) {
  for (std::ptrdiff_t i = 0; i < kMaxLanes / kLanes; i += 2) {
    const __m128i packed =
        _mm_packs_epi32(_mm_cvtps_epi32(as<__m128>(a[i])), _mm_cvtps_epi32(as<__m128>(a[i + 1])));
    std::memcpy(to + i * kLanes, &packed, sizeof packed);
  }
}
#else
unsigned at_most(F a, F b) {
  unsigned bits = 0;
  for (int i = 0; i < kLanes; ++i) {
    bits |= a[i] <= b[i] ? 1U << i : 0;
  }
  return bits;
}
I madd(I a, I b) {
  const auto even = [](I pairs) {
    return as<I>(as<Vector<std::int32_t>::Type>(pairs << 16) >> 16);
  };
  const auto odd = [](I pairs) { return as<I>(as<Vector<std::int32_t>::Type>(pairs) >> 16); };
  return even(a) * even(b) + odd(a) * odd(b);
}
void store_rounded(std::int16_t* to, const F* a) {
  for (int i = 0; i < kMaxLanes; ++i) {
    const float value = a[i / kLanes][i % kLanes];
    const float held = value > -32767 ? (value < 32767 ? value : 32767) : -32767;
    to[i] = static_cast<std::int16_t>(held + (held < 0 ? -0.5F : 0.5F));
  }
}
#endif

int lowest_bit(unsigned bits) {
  // The lowest bit alone, times a de Bruijn sequence, has five leading bits that name it.
  constexpr std::uint8_t kPlaces[32] = {0,  1,  28, 2,  29, 14, 24, 3,  30, 22, 20,
                                        15, 25, 17, 4,  8,  31, 27, 13, 23, 21, 19,
                                        16, 7,  26, 12, 18, 6,  11, 5,  10, 9};
  return kPlaces[(bits & (0U - bits)) * 0x077CB531U >> 27U];
}

#include "kernels.inl"

} // namespace

const Kernels kScalarKernels = kernels_named("scalar");

} // namespace eigenpose::detail
