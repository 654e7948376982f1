#include "search/projection.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <optional>

namespace eigenpose::detail {
namespace {

constexpr Index kHalf = kPlaneSide / 2;

// The top left quarters of the rows' planes, doubled to keep their lengths.
std::vector<float> quarters_of(const std::vector<float>& matrix) {
  std::vector<float> quarters;
  for (Index cell = 0; cell < Index(matrix.size()); ++cell) {
    if (cell % kPlaneSide < kHalf && cell / kPlaneSide % kPlaneSide < kHalf) {
      quarters.push_back(2 * matrix[cell]);
    }
  }
  return quarters;
}

} // namespace

Projection::Projection(const Kernels& kernels, const std::vector<float>& matrix, int columns,
                       int padded, bool mirrored) {
  const int rows = static_cast<int>(matrix.size() / columns);
  const std::optional<std::vector<float>> quarters =
      mirrored ? std::optional(quarters_of(matrix)) : std::nullopt;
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
      pairs[in_panel(column, lanes)] =
          static_cast<std::int16_t>(std::lrint(entries[column] * (kUnit / length)));
    }
  }
}

} // namespace eigenpose::detail
