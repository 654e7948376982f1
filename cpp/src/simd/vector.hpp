// 128 bits of numbers, with arithmetic lane by lane: the compiler's own type where it has one.
#pragma once

#include <cstddef>

namespace eigenpose::detail {

#ifdef __GNUC__

template <class T> struct Vector {
  typedef T Type
      __attribute__((vector_size(16))); // NOLINT(modernize-use-using): GCC ignores it there
};

template <class V> V lesser(V a, V b) { return a < b ? a : b; }
template <class V> V kept_if_less(V a, V b, V value) { return a < b ? value : V{}; }

#else

template <class T> struct Vector {
  using Type = Vector;
  T lanes[16 / sizeof(T)];

  T operator[](std::ptrdiff_t i) const { return lanes[i]; }

  template <class Lane> static Vector of(Lane lane) {
    Vector out;
    for (std::size_t i = 0; i < 16 / sizeof(T); ++i) {
      out.lanes[i] = static_cast<T>(lane(i));
    }
    return out;
  }
  Vector operator+(Vector b) const {
    return of([&](auto i) { return lanes[i] + b[i]; });
  }
  Vector operator-(Vector b) const {
    return of([&](auto i) { return lanes[i] - b[i]; });
  }
  // As unsigned, because uint16 would be promoted to int and overflow.
  Vector operator*(Vector b) const {
    return of([&](auto i) { return 1U * lanes[i] * b[i]; });
  }
  Vector operator&(Vector b) const {
    return of([&](auto i) { return lanes[i] & b[i]; });
  }
  Vector operator<<(int bits) const {
    return of([&](auto i) { return lanes[i] << bits; });
  }
  Vector operator>>(int bits) const {
    return of([&](auto i) { return lanes[i] >> bits; });
  }
};

template <class V> V lesser(V a, V b) {
  return V::of([&](auto i) { return a[i] < b[i] ? a[i] : b[i]; });
}
template <class V> V kept_if_less(V a, V b, V value) {
  return V::of([&](auto i) { return a[i] < b[i] ? value[i] : 0; });
}

#endif

} // namespace eigenpose::detail
