// Dot products of unit vectors with many rows, in fixed point.
#pragma once

#include <vector>

#include "buffer.hpp"
#include "simd/kernels.hpp"

namespace eigenpose::detail {

class Projection {
public:
  Projection() = default;
  // `matrix` is row-major with `columns` columns. The vector is padded with zeros to `padded`.
  Projection(const Kernels& kernels, const std::vector<float>& matrix, int columns, int padded);

  [[nodiscard]] int rows() const { return static_cast<int>(gains_.size()); } // whole panels

  void apply(const std::int16_t* x, int frames, float* out) const {
    kernels_->project(panels_.data(), gains_.data(), rows(), columns_, x, frames, out);
  }

private:
  const Kernels* kernels_ = nullptr;
  int columns_ = 0;
  Buffer<std::int16_t> panels_;
  Buffer<float> gains_;
};

} // namespace eigenpose::detail
