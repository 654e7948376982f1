#include "search/lanes.hpp"

#include <cmath>

#include "model/file.hpp"

namespace eigenpose::detail {

LaneTable::LaneTable(const Kernels& kernels, Index slots)
    : kernels_(&kernels), factors_(slots * kFactorEntries), affine_(slots * kAffineEntries) {
  for (Index first = 0; first < slots; first += kernels.lanes) {
    std::fill_n(&affine_[first * kAffineEntries + kernels.lanes], kernels.lanes, kNever);
  }
}

void LaneTable::set(Index slot, const Eigen::VectorXd& mean, const Eigen::MatrixXd& factor,
                    double offset) {
  const double longest = factor.rowwise().norm().maxCoeff();
  require(factor.allFinite() && longest > 1e-9 && longest < 1e9 && std::isfinite(offset),
          "a covariance is nearly singular");
  const double unit = kUnit;
  const Index lanes = kernels_->lanes;
  const Index lane = slot % lanes;
  std::int16_t* pairs = &factors_[(slot - lane) * kFactorEntries + 2 * lane];
  float* affine = &affine_[(slot - lane) * kAffineEntries + lane];
  affine[0] = static_cast<float>(std::pow(longest / (unit * unit), 2));
  affine[lanes] = static_cast<float>(offset);
  for (Index row = 0; row < kShortlistDims; ++row) {
    double bias = 0;
    for (Index column = 0; column <= row; ++column) {
      const double entry = std::rint(factor(row, column) * (unit / longest));
      pairs[in_panel(column, lanes)] = static_cast<std::int16_t>(entry);
      bias += entry * unit * mean(column);
    }
    affine[(2 + row) * lanes] = static_cast<float>(bias);
    pairs += (row / 2 + 1) * 2 * lanes;
  }
}

} // namespace eigenpose::detail
