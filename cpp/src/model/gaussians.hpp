// An object's Gaussians as the file stores them, and the moments that the fast tables come from.
#pragma once

#include <Eigen/Core>
#include <cstring>
#include <vector>

#include "memory/buffer.hpp"
#include "model/file.hpp"

namespace eigenpose::detail {

struct Moments {
  Eigen::VectorXd mean;
  Eigen::MatrixXd covariance;
};

// Each has a mean and a lower triangular whitening factor W, with covariance (W'W)^-1. Row i of W
// is gain[i] times a row of int16.
class StoredGaussians {
public:
  struct Tags {
    const char *means, *roots, *gains;
  };

  // Refuses sections that do not hold `count` positive definite Gaussians of `size` dimensions.
  StoredGaussians(const Group& group, Tags tags, Index count, Index size);

  [[nodiscard]] Index count() const { return Index(means_.size()) / size_; }
  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] const float* mean(Index which) const { return &means_[which * size_]; }
  [[nodiscard]] const float* gains(Index which) const { return &gains_[which * size_]; }

  // Writes the row + 1 entries of a row that end at the diagonal.
  void copy_row(Index which, Index row, std::int16_t* out) const {
    std::memcpy(out, roots_ + 2 * (which * size_ * (size_ + 1) / 2 + row * (row + 1) / 2),
                sizeof(std::int16_t) * (row + 1));
  }

  // The leading `dims` rows and columns of W, which whiten the marginal of those dimensions.
  // Dimensions past size() are padded with zero mean and unit variance.
  [[nodiscard]] Eigen::MatrixXd factor(Index which, Index dims) const;
  [[nodiscard]] Eigen::VectorXd mean(Index which, Index dims) const;
  [[nodiscard]] Moments marginal(Index which, Index dims) const;

private:
  Index size_;
  const std::uint8_t* roots_;
  std::vector<float> means_, gains_;
};

// The mean and covariance of an equal mixture of some of `parts`.
Moments pool(const std::vector<Moments>& parts, const std::vector<int>& members);

// The W of a covariance.
Eigen::MatrixXd whitening_factor(const Eigen::MatrixXd& covariance);

} // namespace eigenpose::detail
