#include "model/gaussians.hpp"

#include <Eigen/Cholesky>
#include <algorithm>

namespace eigenpose::detail {
namespace {

constexpr float kMaxMean = 2;
constexpr float kMaxGain = 1e3F;
constexpr const char* kNotPositive = "a covariance is not positive definite";

Eigen::MatrixXd inverse_of_lower(const Eigen::MatrixXd& lower) {
  return lower.triangularView<Eigen::Lower>().solve(
      Eigen::MatrixXd::Identity(lower.rows(), lower.cols()));
}

} // namespace

StoredGaussians::StoredGaussians(const Group& group, Tags tags, Index count, Index size)
    : size_(size), roots_(group.get(tags.roots, Element::i16, count * size * (size + 1) / 2).data),
      means_(group.floats(tags.means, count * size, kMaxMean)),
      gains_(group.floats(tags.gains, count * size, kMaxGain)) {
  std::vector<std::int16_t> entries(size);
  for (Index which = 0; which < count; ++which) {
    for (Index row = 0; row < size; ++row) {
      copy_row(which, row, entries.data());
      require(entries[row] > 0 && gains(which)[row] > 1e-12F, kNotPositive);
    }
  }
}

Eigen::MatrixXd StoredGaussians::factor(Index which, Index dims) const {
  Eigen::MatrixXd lower = Eigen::MatrixXd::Identity(dims, dims);
  std::vector<std::int16_t> entries(dims);
  for (Index row = 0; row < std::min(dims, size_); ++row) {
    copy_row(which, row, entries.data());
    for (Index column = 0; column <= row; ++column) {
      lower(row, column) = double{gains(which)[row]} * entries[column];
    }
  }
  return lower;
}

Eigen::VectorXd StoredGaussians::mean(Index which, Index dims) const {
  Eigen::VectorXd padded = Eigen::VectorXd::Zero(dims);
  std::copy_n(mean(which), std::min(dims, size_), padded.data());
  return padded;
}

Moments StoredGaussians::marginal(Index which, Index dims) const {
  const Eigen::MatrixXd root = inverse_of_lower(factor(which, dims));
  return {mean(which, dims), root * root.transpose()};
}

Moments pool(const std::vector<Moments>& parts, const std::vector<int>& members) {
  const Index dims = parts.front().mean.size();
  Moments pooled = {Eigen::VectorXd::Zero(dims), Eigen::MatrixXd::Zero(dims, dims)};
  const auto count = static_cast<double>(members.size());
  for (const int member : members) {
    pooled.mean += parts[member].mean / count;
  }
  for (const int member : members) {
    const Eigen::VectorXd offset = parts[member].mean - pooled.mean;
    pooled.covariance += parts[member].covariance;
    pooled.covariance.noalias() += offset * offset.transpose();
  }
  pooled.covariance /= count;
  return pooled;
}

Eigen::MatrixXd whitening_factor(const Eigen::MatrixXd& covariance) {
  const Eigen::LLT<Eigen::MatrixXd> cholesky(covariance);
  require(covariance.allFinite() && cholesky.info() == Eigen::Success, kNotPositive);
  return inverse_of_lower(cholesky.matrixL());
}

} // namespace eigenpose::detail
