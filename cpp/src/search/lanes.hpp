// A table of small Gaussians, packed one to a vector lane so that a point meets many at once.
#pragma once

#include <Eigen/Core>

#include "memory/buffer.hpp"
#include "memory/hot.hpp"
#include "search/match.hpp"
#include "simd/kernels.hpp"

namespace eigenpose::detail {

class LaneTable {
public:
  LaneTable() = default;
  LaneTable(const Kernels& kernels, Index slots);

  // Slot `slot` will score |factor (y - mean)|^2 + offset, on kShortlistDims dimensions.
  void set(Index slot, const Eigen::VectorXd& mean, const Eigen::MatrixXd& factor, double offset);

  // `first` and `count` are multiples of the kernels' lanes.
  void score(Index first, int count, const std::int16_t* y, float* scores) const {
    kernels_->score(factors_.data() + first * kFactorEntries,
                    affine_.data() + first * kAffineEntries, count, y, scores);
  }

  void list(HotMemory& hot) const { hot.add(factors_, affine_); }

private:
  // A group holds, for each row of the factors, the pairs of columns up to the diagonal.
  static constexpr Index kFactorEntries = Index{kShortlistDims} * (kShortlistDims / 2 + 1);
  // A group holds the squared gains, the offsets, and then each row's biases.
  static constexpr Index kAffineEntries = kShortlistDims + 2;

public:
  static constexpr std::size_t kSlotBytes = 2 * kFactorEntries + 4 * kAffineEntries;

private:
  const Kernels* kernels_ = nullptr;
  Buffer<std::int16_t> factors_;
  Buffer<float> affine_;
};

} // namespace eigenpose::detail
