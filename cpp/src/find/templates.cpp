#include "find/templates.hpp"

#include <Eigen/Eigenvalues>
#include <cstdlib>

namespace eigenpose::detail {
namespace {

using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

constexpr int kClusters = 6; // for each object, on average
constexpr Index kFewestClusters = 32, kMostClusters = 1024;

// A backdrop's features are alike over about this many cells, for this share of their variance.
constexpr float kBackdropReach = 1.5F;
constexpr float kBackdropShare = 0.5F;

// The inverse root of a backdrop's covariance.
Matrix backdrop_whitening() {
  constexpr int kPlaces = kWindowCells * kWindowCells;
  Eigen::MatrixXf covariance(kPlaces, kPlaces);
  for (int i = 0; i < kPlaces * kPlaces; ++i) {
    const std::div_t a = std::div(i / kPlaces, kWindowCells);
    const std::div_t b = std::div(i % kPlaces, kWindowCells);
    const auto apart = static_cast<float>(std::hypot(a.quot - b.quot, a.rem - b.rem));
    covariance(i) = apart == 0 ? 1 : kBackdropShare * std::exp(-apart / kBackdropReach);
  }
  const Eigen::MatrixXf root =
      Eigen::SelfAdjointEigenSolver<Eigen::MatrixXf>(covariance).operatorInverseSqrt();
  Matrix whitening = Matrix::Zero(kWindowFeatures, kWindowFeatures);
  for (Index feature = 0; feature < kFeatures; ++feature) {
    const auto own = Eigen::seqN(feature, kPlaces, kFeatures);
    whitening(own, own) = root;
  }
  return whitening;
}

// Unit means of the rows, by k-means from an even choice of them.
Matrix cluster(const Matrix& rows, Index count) {
  Matrix means(count, rows.cols());
  for (Index i = 0; i < count; ++i) {
    means.row(i) = rows.row(i * rows.rows() / count).stableNormalized();
  }
  for (int round = 0; round < 4; ++round) {
    Matrix sums = means * 1e-3F;
    for (Index i = 0; i < rows.rows(); ++i) {
      Index nearest = 0;
      (means * rows.row(i).transpose()).maxCoeff(&nearest);
      sums.row(nearest) += rows.row(i);
    }
    for (Index i = 0; i < count; ++i) {
      means.row(i) = sums.row(i).stableNormalized();
    }
  }
  return means;
}

Projection projection_of(const Kernels& kernels, const Matrix& rows) {
  const auto columns = static_cast<int>(rows.cols());
  return {kernels, {rows.data(), rows.data() + rows.size()}, columns, columns, false};
}

// No whitened window is longer than this.
constexpr float kLongestWhitened = 2.0F;

// A scan's weights in fixed point: its rows' totals fit int16, and its clusters' fit int32.
constexpr float kScanUnit = 160, kClusterUnit = 8000;

} // namespace

Templates::Templates(const Kernels& kernels, const Catalogue& catalogue) : kernels_(&kernels) {
  Easel easel(kernels, catalogue, kWindowCells);
  std::vector<float> features;
  for (int index = 0; index < static_cast<int>(catalogue.objects.size()); ++index) {
    halvings_.push_back(halvings_of(catalogue.objects[index].drawing));
    first_view_.push_back(static_cast<int>(views_.size()));
    for (const SampleView& view : sample_views(catalogue, index)) {
      views_.push_back(view);
      easel.add_features(view, halvings_.back(), features);
    }
  }
  first_view_.push_back(static_cast<int>(views_.size()));

  Matrix templates = Eigen::Map<Matrix>(features.data(), Index(views_.size()), kWindowFeatures);
  const Matrix whitening = backdrop_whitening();
  templates = templates * whitening;
  for (Index i = 0; i < templates.rows(); ++i) {
    templates.row(i).stableNormalize();
  }
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXf> scatter(templates.transpose() * templates);
  const Matrix basis = scatter.eigenvectors().rightCols(kRank).rowwise().reverse().transpose();
  const Matrix points = templates * basis.transpose();
  const Matrix rows = basis * whitening / kLongestWhitened;
  to_rank_ = projection_of(kernels, rows);
  scan_biases_.resize(Index{2} * kScanRank);
  scan_rows_.resize(Index{kScanRank} * kWindowFeatures / 2);
  auto* bytes = reinterpret_cast<std::int8_t*>(scan_rows_.data());
  for (Index row = 0; row < kScanRank; ++row) {
    for (Index i = 0; i < kWindowFeatures; ++i) {
      const auto weight =
          static_cast<std::int8_t>(std::clamp(std::lrint(rows(row, i) * kScanUnit), -127L, 127L));
      bytes[row / 4 * 4 * kWindowFeatures + (i / kFeatures * 4 + row % 4) * kFeatures +
            i % kFeatures] = weight;
      std::int16_t& bias = scan_biases_[2 * row + i % kFeatures / 2];
      bias = static_cast<std::int16_t>(bias - kByteMiddle * weight);
    }
  }
  each_ = projection_of(kernels, -points.rowwise().normalized().unaryExpr(
                                     [](float x) { return std::isfinite(x) ? x : 0; }));
  const Index wanted =
      std::max<Index>(kClusters * Index(catalogue.objects.size()), kFewestClusters);
  const Matrix means =
      cluster(points.leftCols(kScanRank), std::min({wanted, points.rows(), kMostClusters}));
  clusters_.resize(Index{round_up(static_cast<int>(means.rows()), 4)} * kScanRank);
  for (Index i = 0; i < means.size(); ++i) {
    clusters_[i] = static_cast<std::int16_t>(-means(i) * kClusterUnit);
  }
}

void Templates::costs(const std::int16_t* window, float* out) const {
  alignas(kCacheLine) std::array<float, kRank> point;
  alignas(kCacheLine) std::array<std::int16_t, kRank> fixed;
  to_rank_.apply(window, point.data());
  kernels_->quantize(point.data(), kRank, kUnit, fixed.data());
  each_.apply(fixed.data(), out);
}

} // namespace eigenpose::detail
