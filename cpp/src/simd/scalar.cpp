// The kernels in portable C++, on short arrays that a compiler can vectorise for any CPU.

#include <cmath>
#include <cstring>

#include "kernels.hpp"
#include "prefetch.hpp"

namespace eigenpose::detail {
namespace {

constexpr int kLanes = 4;

struct F {
  float lane[kLanes];
};

// Unsigned, so that sums wrap as they do in vector registers.
struct I {
  std::uint32_t lane[kLanes];
};

template <class Vector, class Lane> Vector each(Lane lane) {
  return {{lane(0), lane(1), lane(2), lane(3)}};
}

F load(const float* from) {
  F a;
  std::memcpy(a.lane, static_cast<const void*>(from), sizeof a.lane);
  return a;
}
F load_doubles(const void* from) {
  double wide[kLanes];
  std::memcpy(wide, from, sizeof wide);
  return each<F>([&](int i) { return static_cast<float>(wide[i]); });
}
void store(float* to, F a) { std::memcpy(to, a.lane, sizeof a.lane); }
F splat(float value) { return {{value, value, value, value}}; }
F add(F a, F b) {
  return each<F>([&](int i) { return a.lane[i] + b.lane[i]; });
}
F sub(F a, F b) {
  return each<F>([&](int i) { return a.lane[i] - b.lane[i]; });
}
F mul(F a, F b) {
  return each<F>([&](int i) { return a.lane[i] * b.lane[i]; });
}
F fma(F a, F b, F c) { return add(mul(a, b), c); }
float lesser(float a, float b) { return a < b ? a : b; }
F min(F a, F b) {
  return each<F>([&](int i) { return lesser(a.lane[i], b.lane[i]); });
}
float sum(F a) { return (a.lane[0] + a.lane[2]) + (a.lane[1] + a.lane[3]); }
float smallest(F a) { return lesser(lesser(a.lane[0], a.lane[2]), lesser(a.lane[1], a.lane[3])); }

unsigned at_most(F a, F b) {
  unsigned bits = 0;
  for (unsigned i = 0; i < kLanes; ++i) {
    bits |= static_cast<unsigned>(a.lane[i] <= b.lane[i]) << i;
  }
  return bits;
}

int lowest_bit(unsigned bits) {
  int bit = 0;
  for (; bits % 2 == 0; bits /= 2) {
    ++bit;
  }
  return bit;
}

F pair_sums(F a, F b) {
  return {
      {a.lane[0] + a.lane[1], a.lane[2] + a.lane[3], b.lane[0] + b.lane[1], b.lane[2] + b.lane[3]}};
}

inline void transpose(F* rows) {
  const F before[kLanes] = {rows[0], rows[1], rows[2], rows[3]};
  for (int row = 0; row < kLanes; ++row) {
    rows[row] = each<F>([&](int i) { return before[i].lane[row]; });
  }
}

I load_bytes(const void* from) {
  I a;
  std::memcpy(a.lane, from, sizeof a.lane);
  return a;
}
I load_pairs(const std::int16_t* from) { return load_bytes(from); }
I splat_pair(const std::int16_t* pair) {
  std::uint32_t bits = 0;
  std::memcpy(&bits, pair, sizeof bits);
  return {{bits, bits, bits, bits}};
}
I splat_four_pairs(const std::int16_t* from) { return load_pairs(from); }
I zero() { return {}; }
I add(I a, I b) {
  return each<I>([&](int i) { return a.lane[i] + b.lane[i]; });
}
I add16(I a, I b) { return add(a, b); } // sums of bytes never carry into the upper half
I sub(I a, I b) {
  return each<I>([&](int i) { return a.lane[i] - b.lane[i]; });
}
I bits_and(I a, std::uint32_t mask) {
  return each<I>([&](int i) { return a.lane[i] & mask; });
}
template <unsigned Bits> I shifted_up(I a) {
  return each<I>([&](int i) { return a.lane[i] << Bits; });
}
template <unsigned Bits> I shifted_down(I a) {
  return each<I>([&](int i) { return a.lane[i] >> Bits; });
}
I high_bytes(I a) { return bits_and(shifted_down<8>(a), 0x00FF00FF); }
I raise_bytes(I a) {
  return each<I>([&](int i) { return (a.lane[i] & 0x00FF00FFU) << 8U; });
}

I madd(I a, I b) {
  std::int16_t x[2 * kLanes];
  std::int16_t y[2 * kLanes];
  std::memcpy(x, a.lane, sizeof x);
  std::memcpy(y, b.lane, sizeof y);
  std::uint32_t products[2 * kLanes];
  for (int i = 0; i < 2 * kLanes; ++i) {
    products[i] = static_cast<std::uint32_t>(x[i] * y[i]);
  }
  I sums;
  for (std::ptrdiff_t i = 0; i < kLanes; ++i) {
    sums.lane[i] = products[2 * i] + products[2 * i + 1];
  }
  return sums;
}

F to_float(I a) {
  return each<F>([&](int i) { return static_cast<float>(static_cast<std::int32_t>(a.lane[i])); });
}

void store_rounded(std::int16_t* to, const F* a) {
  for (int i = 0; i < kMaxLanes; ++i) {
    const float value = a[i / kLanes].lane[i % kLanes];
    const float held = lesser(value > -32767 ? value : -32767, 32767);
    to[i] = static_cast<std::int16_t>(held + (held < 0 ? -0.5F : 0.5F));
  }
}

I madd_bytes(const std::uint8_t* from, const std::uint8_t* weights) {
  std::uint16_t x[2 * kLanes];
  std::uint16_t y[2 * kLanes];
  std::memcpy(x, from, sizeof x);
  std::memcpy(y, weights, sizeof y);
  for (int i = 0; i < 2 * kLanes; ++i) {
    x[i] = static_cast<std::uint16_t>(x[i] % 256U * (y[i] % 256U) + x[i] / 256U * (y[i] / 256U));
  }
  I sums;
  std::memcpy(sums.lane, x, sizeof x);
  return sums;
}

#include "kernels.inl"

} // namespace

const Kernels kScalarKernels = kernels_named("scalar");

} // namespace eigenpose::detail
