#include "search/projection.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <optional>

namespace eigenpose::detail {
namespace {

constexpr Index kHalf = kPlaneSide / 2;
constexpr float kSameEntry = 1e-6F; // well below a step of the fixed point

// The cell that mirrors another: across if bit 0 of `way` is set, and down if bit 1 is.
Index mirror_of(Index cell, Index way) {
  const Index x = cell % kPlaneSide;
  const Index y = cell / kPlaneSide % kPlaneSide;
  return cell + way % 2 * (kPlaneSide - 1 - 2 * x) +
         way / 2 * (kPlaneSide - 1 - 2 * y) * kPlaneSide;
}

// What that mirroring multiplies a row by.
float sign_of(Index row, Index way) {
  return (row % 2 * (way % 2) + row / 2 % 2 * (way / 2)) % 2 == 0 ? 1 : -1;
}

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

bool is_mirrored(const std::vector<float>& matrix, Index columns) {
  if (columns != kPlaneSide * kPlaneSide && columns != 3 * kPlaneSide * kPlaneSide) {
    return false;
  }
  for (Index cell = 0; cell < Index(matrix.size()); ++cell) {
    for (const Index way : {1, 2}) {
      const float mirrored = sign_of(cell / columns, way) * matrix[mirror_of(cell, way)];
      if (std::abs(matrix[cell] - mirrored) > kSameEntry) {
        return false;
      }
    }
  }
  return true;
}

std::vector<float> mirrored_parts(const std::vector<float>& matrix, Index columns) {
  std::vector<float> parts(kMirroredParts * matrix.size());
  for (Index at = 0; at < Index(parts.size()); ++at) {
    const Index row = at / columns;
    const Index cell = row / kMirroredParts * columns + at % columns;
    const auto term = [&](Index way) { return sign_of(row, way) * matrix[mirror_of(cell, way)]; };
    // Grouped so that a cell and its mirror images round alike.
    parts[at] = ((term(0) + term(1)) + (term(2) + term(3))) / kMirroredParts;
  }
  return parts;
}

Projection::Projection(const Kernels& kernels, const std::vector<float>& matrix, int columns,
                       int padded) {
  const int rows = static_cast<int>(matrix.size() / columns);
  const std::optional<std::vector<float>> quarters =
      is_mirrored(matrix, columns) ? std::optional(quarters_of(matrix)) : std::nullopt;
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
