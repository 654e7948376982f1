#include "projection.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <optional>

namespace eigenpose::detail {
namespace {

constexpr Index kSide = kUsualSide / 2;
constexpr Index kHalf = kSide / 2;
constexpr float kSameEntry = 1e-6F; // well below a step of the fixed point

// The top left quarters of the rows' planes, doubled to keep their lengths, if all are mirrored.
std::optional<std::vector<float>> quarters_of(const std::vector<float>& matrix, Index columns) {
  if (columns != kSide * kSide && columns != 3 * kSide * kSide) {
    return std::nullopt;
  }
  std::vector<float> quarters;
  for (Index plane = 0; plane < Index(matrix.size()); plane += kSide * kSide) {
    const Index row = plane / columns;
    const float across = row % 2 == 0 ? 1 : -1;
    const float down = row / 2 % 2 == 0 ? 1 : -1;
    const auto at = [&](Index y, Index x) { return matrix[plane + y * kSide + x]; };
    for (Index y = 0; y < kSide; ++y) {
      for (Index x = 0; x < kSide; ++x) {
        if (std::abs(at(y, x) - across * at(y, kSide - 1 - x)) > kSameEntry ||
            std::abs(at(y, x) - down * at(kSide - 1 - y, x)) > kSameEntry) {
          return std::nullopt;
        }
        if (y < kHalf && x < kHalf) {
          quarters.push_back(2 * at(y, x));
        }
      }
    }
  }
  return quarters;
}

} // namespace

Projection::Projection(const Kernels& kernels, const std::vector<float>& matrix, int columns,
                       int padded) {
  const int rows = static_cast<int>(matrix.size() / columns);
  const std::optional<std::vector<float>> quarters = quarters_of(matrix, columns);
  const Index used = quarters ? columns / 4 : columns;
  project_ = quarters ? kernels.project_mirrored : kernels.project;
  columns_ = quarters ? columns / 4 : padded;
  gains_.resize(round_up(rows, kMaxLanes));
  panels_.resize(gains_.size() * columns_);
  const Index lanes = kernels.lanes;
  for (Index row = 0; row < rows; ++row) {
    const Eigen::Map<const Eigen::VectorXf> entries(&(quarters ? *quarters : matrix)[row * used],
                                                    used);
    const float length = std::max(entries.norm(), 1e-12F);
    gains_[row] = length / (kUnit * kUnit);
    std::int16_t* pairs = &panels_[(row - row % lanes) * columns_ + 2 * (row % lanes)];
    for (Index column = 0; column < used; ++column) {
      pairs[column / 2 * 2 * lanes + column % 2] =
          static_cast<std::int16_t>(std::lrint(entries[column] * (kUnit / length)));
    }
  }
}

} // namespace eigenpose::detail
