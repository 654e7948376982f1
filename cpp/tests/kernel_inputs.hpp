// What the tests of the kernels that fit and scan are given.
#pragma once

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "memory/buffer.hpp"
#include "simd/kernels.hpp"

namespace eigenpose::detail {

using Floats = std::vector<float>;

// NOLINTNEXTLINE(bugprone-random-generator-seed,bugprone-throwing-static-*): it must repeat
inline std::mt19937 generator(1);

inline const FitKernels& kernels() { return active_kernels().fit; }

inline Floats noise(Index count) {
  Floats values(count);
  std::generate(values.begin(), values.end(),
                [] { return static_cast<float>(generator() % 1001) / 1000; });
  return values;
}

// Noise with one pixel that has no value, and none in the padding either.
struct Image {
  Image(int width, int height, int pitch)
      : memory(noise(Index{pitch} * height)), picture{memory.data(), width, height, pitch} {
    memory[Index{height / 2} * pitch + width / 2] = NAN;
    for (Index y = 0; y < height; ++y) {
      std::fill_n(memory.begin() + y * pitch + width, pitch - width, NAN);
    }
  }

  [[nodiscard]] double at(int x, int y) const {
    return memory[std::clamp(y, 0, picture.height - 1) * picture.pitch +
                  std::clamp(x, 0, picture.width - 1)];
  }

  Floats memory;
  Picture picture;
};

} // namespace eigenpose::detail
