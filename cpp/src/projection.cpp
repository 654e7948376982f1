#include "projection.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

namespace eigenpose::detail {

Projection::Projection(const Kernels& kernels, const std::vector<float>& matrix, int columns,
                       int padded)
    : kernels_(&kernels), columns_(padded) {
  const int rows = static_cast<int>(matrix.size() / columns);
  const Index lanes = kernels.lanes;
  gains_.resize(round_up(rows, kMaxLanes));
  panels_.resize(gains_.size() * padded);
  for (Index row = 0; row < rows; ++row) {
    const Eigen::Map<const Eigen::VectorXf> entries(&matrix[row * columns], columns);
    const float length = std::max(entries.norm(), 1e-12F);
    gains_[row] = length / (kUnit * kUnit);
    std::int16_t* pairs = &panels_[(row - row % lanes) * padded + 2 * (row % lanes)];
    for (Index column = 0; column < columns; ++column) {
      pairs[column / 2 * 2 * lanes + column % 2] =
          static_cast<std::int16_t>(std::lrint(entries[column] * (kUnit / length)));
    }
  }
}

} // namespace eigenpose::detail
