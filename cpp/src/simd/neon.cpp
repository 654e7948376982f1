// The kernels on ARM64 NEON.
#define EIGENPOSE_SECTION neon

#include <arm_neon.h>

#include <cmath>
#include <cstring>

#include "kernels.hpp"
#include "prefetch.hpp"

namespace eigenpose::detail {
namespace {

constexpr int kLanes = 4;
using F = float32x4_t;
using I = int32x4_t;

F load(const float* from) { return vld1q_f32(from); }
F load_doubles(const void* from) {
  const auto* doubles = static_cast<const double*>(from);
  return vcvt_high_f32_f64(vcvt_f32_f64(vld1q_f64(doubles)), vld1q_f64(doubles + 2));
}
void store(float* to, F a) { vst1q_f32(to, a); }
F splat(float value) { return vdupq_n_f32(value); }
F add(F a, F b) { return vaddq_f32(a, b); }
F sub(F a, F b) { return vsubq_f32(a, b); }
F mul(F a, F b) { return vmulq_f32(a, b); }
F fma(F a, F b, F c) { return vfmaq_f32(c, a, b); }
F min(F a, F b) { return vminq_f32(a, b); }
F divide(F a, F b) { return vdivq_f32(a, b); }
F square_root(F a) { return vsqrtq_f32(a); }
F where_less(F a, F b, F value) {
  return vreinterpretq_f32_u32(vandq_u32(vcltq_f32(a, b), vreinterpretq_u32_f32(value)));
}
F bytes_to_floats(const std::uint8_t* from) {
  std::uint32_t bytes = 0;
  std::memcpy(&bytes, from, sizeof bytes);
  return vcvtq_f32_u32(vmovl_u16(vget_low_u16(vmovl_u8(vreinterpret_u8_u32(vdup_n_u32(bytes))))));
}
inline void load_neighbours(const float* from, const int* places, F* out) {
  const F a = vcombine_f32(vld1_f32(from + places[0]), vld1_f32(from + places[1]));
  const F b = vcombine_f32(vld1_f32(from + places[2]), vld1_f32(from + places[3]));
  out[0] = vuzp1q_f32(a, b);
  out[1] = vuzp2q_f32(a, b);
}
float sum(F a) { return vaddvq_f32(a); }
float smallest(F a) { return vminvq_f32(a); }

unsigned at_most(F a, F b) {
  constexpr std::uint32_t kBits[kLanes] = {1, 2, 4, 8};
  return vaddvq_u32(vandq_u32(vcleq_f32(a, b), vld1q_u32(kBits)));
}
int lowest_bit(unsigned bits) { return __builtin_ctz(bits); }

F pair_sums(F a, F b) { return vpaddq_f32(a, b); }

inline void transpose(F* rows) {
  const float32x4x2_t even = vzipq_f32(rows[0], rows[2]);
  const float32x4x2_t odd = vzipq_f32(rows[1], rows[3]);
  rows[0] = vzip1q_f32(even.val[0], odd.val[0]);
  rows[1] = vzip2q_f32(even.val[0], odd.val[0]);
  rows[2] = vzip1q_f32(even.val[1], odd.val[1]);
  rows[3] = vzip2q_f32(even.val[1], odd.val[1]);
}

int16x8_t halves(I a) { return vreinterpretq_s16_s32(a); }
I load_pairs(const std::int16_t* from) { return vreinterpretq_s32_s16(vld1q_s16(from)); }
I splat_pair(const std::int16_t* pair) {
  std::int32_t bits = 0;
  std::memcpy(&bits, pair, sizeof bits);
  return vdupq_n_s32(bits);
}
I splat_four_pairs(const std::int16_t* from) { return load_pairs(from); }
I zero() { return vdupq_n_s32(0); }
I add(I a, I b) {
  return vreinterpretq_s32_u32(vaddq_u32(vreinterpretq_u32_s32(a), vreinterpretq_u32_s32(b)));
}
I add16(I a, I b) { return vreinterpretq_s32_s16(vaddq_s16(halves(a), halves(b))); }
I load_bytes(const void* from) {
  return vreinterpretq_s32_u8(vld1q_u8(static_cast<const std::uint8_t*>(from)));
}
I sub(I a, I b) {
  return vreinterpretq_s32_u32(vsubq_u32(vreinterpretq_u32_s32(a), vreinterpretq_u32_s32(b)));
}
I bits_and(I a, std::int32_t mask) { return vandq_s32(a, vdupq_n_s32(mask)); }
template <int Bits> I shifted_up(I a) { return vshlq_n_s32(a, Bits); }
template <int Bits> I shifted_down(I a) {
  return vreinterpretq_s32_u32(vshrq_n_u32(vreinterpretq_u32_s32(a), Bits));
}
uint16x8_t unsigned_halves(I a) { return vreinterpretq_u16_s32(a); }
I mul16(I a, I b) {
  return vreinterpretq_s32_u16(vmulq_u16(unsigned_halves(a), unsigned_halves(b)));
}
I mul16_high(I a, I b) {
  const uint16x8_t x = unsigned_halves(a);
  const uint16x8_t y = unsigned_halves(b);
  return vreinterpretq_s32_u16(
      vuzp2q_u16(vreinterpretq_u16_u32(vmull_u16(vget_low_u16(x), vget_low_u16(y))),
                 vreinterpretq_u16_u32(vmull_high_u16(x, y))));
}
I mul16_rounded(I a, I b) { return vreinterpretq_s32_s16(vqrdmulhq_s16(halves(a), halves(b))); }
I splat16(int value) {
  return vreinterpretq_s32_s16(vdupq_n_s16(static_cast<std::int16_t>(value)));
}
I mean16(I a, I b) {
  return vreinterpretq_s32_u16(vrhaddq_u16(unsigned_halves(a), unsigned_halves(b)));
}
F as_floats(I a) { return vreinterpretq_f32_s32(a); }
I high_bytes(I a) { return vreinterpretq_s32_u16(vshrq_n_u16(vreinterpretq_u16_s32(a), 8)); }
I raise_bytes(I a) { return vreinterpretq_s32_s16(vshlq_n_s16(halves(a), 8)); }
I madd(I a, I b) {
  return vpaddq_s32(vmull_s16(vget_low_s16(halves(a)), vget_low_s16(halves(b))),
                    vmull_high_s16(halves(a), halves(b)));
}
F to_float(I a) { return vcvtq_f32_s32(a); }
void store_rounded(std::int16_t* to, const F* a) {
  for (std::ptrdiff_t part = 0; part < kMaxLanes / kLanes; ++part) {
    vst1_s16(to + part * kLanes, vqmovn_s32(vcvtnq_s32_f32(a[part])));
  }
}
I madd_bytes(const std::uint8_t* from, const std::uint8_t* weights) {
  const uint8x16_t a = vld1q_u8(from);
  const uint8x16_t b = vld1q_u8(weights);
  return vreinterpretq_s32_u16(
      vpaddq_u16(vmull_u8(vget_low_u8(a), vget_low_u8(b)), vmull_high_u8(a, b)));
}

I madd_signed_bytes(I a, I b) {
  const int8x16_t x = vreinterpretq_s8_s32(a);
  const int8x16_t y = vreinterpretq_s8_s32(b);
  return vreinterpretq_s32_s16(
      vpaddq_s16(vmull_s8(vget_low_s8(x), vget_low_s8(y)), vmull_high_s8(x, y)));
}

#include "kernels.inl"

} // namespace

const Kernels kNeonKernels = kernels_named("neon");

} // namespace eigenpose::detail
