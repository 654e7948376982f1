// Dot products of one unit vector with many rows, in fixed point.
#pragma once

#include <vector>

#include "memory/buffer.hpp"
#include "memory/hot.hpp"
#include "simd/kernels.hpp"

namespace eigenpose::detail {

// Training prefers mirrored eigenimages: row i is even or odd from left to right as bit 0 of i is
// clear or set, and from top to bottom as bit 1 is. A quarter of such a row says all, so the
// products take a quarter of the work.

// The cell that mirrors another: across if bit 0 of `way` is set, and down if bit 1 is.
inline Index mirror_of(Index cell, Index way) {
  const Index x = cell % kPlaneSide;
  const Index y = cell / kPlaneSide % kPlaneSide;
  return cell + way % 2 * (kPlaneSide - 1 - 2 * x) +
         way / 2 * (kPlaneSide - 1 - 2 * y) * kPlaneSide;
}

// What that mirroring multiplies a row by.
inline float sign_of(Index row, Index way) {
  return (row % 2 * (way % 2) + row / 2 % 2 * (way / 2)) % 2 == 0 ? 1 : -1;
}

class Projection {
public:
  Projection() = default;
  // `matrix` is row-major with `columns` columns. The vector is padded with zeros to `padded`.
  Projection(const Kernels& kernels, const std::vector<float>& matrix, int columns, int padded,
             bool mirrored);

  [[nodiscard]] int rows() const { return static_cast<int>(gains_.size()); } // whole panels

  void apply(const std::int16_t* x, float* out) const {
    project_(panels_.data(), gains_.data(), rows(), columns_, x, out);
  }

  void list(HotMemory& hot) const { hot.add(panels_, gains_); }

private:
  decltype(Kernels::project) project_ = nullptr;
  int columns_ = 0;
  Buffer<std::int16_t> panels_;
  Buffer<float> gains_;
};

} // namespace eigenpose::detail
