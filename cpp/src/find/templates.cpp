#include "find/templates.hpp"

#include <Eigen/Eigenvalues>
#include <cstdlib>

#include "model/poses.hpp"

namespace eigenpose::detail {
namespace {

using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

constexpr int kClusters = 6; // for each object, on average
constexpr Index kFewestClusters = 32, kMostClusters = 1024;

// A backdrop is taken for noise and straight edges, which run in any direction. Variances are in
// those of the noise in the two features that have no sign.
constexpr float kSignedNoise = 2;
constexpr float kEdgeVariance = 4;
constexpr float kEdgeLength = 4,
                kEdgeWidth = 0.55F; // cells, over which an edge's features are alike

// Between a backdrop's features at two cells, this far apart.
Eigen::Matrix4f backdrop_covariance(float x, float y) {
  constexpr int kDirections = 24;
  Eigen::Matrix4f covariance = Eigen::Matrix4f::Zero();
  if (x == 0 && y == 0) {
    covariance.diagonal() << kSignedNoise, kSignedNoise, 1, 1;
  }
  for (int direction = 0; direction < kDirections; ++direction) {
    const auto turn = static_cast<float>(360 * kRadiansPerDegree * direction / kDirections);
    const Eigen::Vector4f edge(std::cos(turn), std::sin(turn), std::cos(2 * turn),
                               std::sin(2 * turn));
    const float across = (x * edge[0] + y * edge[1]) / kEdgeWidth;
    const float along = std::abs(x * edge[1] - y * edge[0]) / kEdgeLength;
    covariance += edge * edge.transpose() *
                  (2 * kEdgeVariance / kDirections * std::exp(-along - across * across / 2));
  }
  return covariance;
}

// The inverse root of a backdrop's covariance over a window.
Matrix backdrop_whitening() {
  constexpr int kLags = 2 * kWindowCells - 1;
  std::vector<Eigen::Matrix4f> lags;
  lags.reserve(std::size_t{kLags} * kLags);
  for (int y = 1 - kWindowCells; y < kWindowCells; ++y) {
    for (int x = 1 - kWindowCells; x < kWindowCells; ++x) {
      lags.push_back(backdrop_covariance(static_cast<float>(x), static_cast<float>(y)));
    }
  }
  Eigen::MatrixXf covariance(kWindowFeatures, kWindowFeatures);
  for (int i = 0; i < kWindowCells * kWindowCells; ++i) {
    for (int j = 0; j < kWindowCells * kWindowCells; ++j) {
      const int x = i % kWindowCells - j % kWindowCells + kWindowCells - 1;
      const int y = i / kWindowCells - j / kWindowCells + kWindowCells - 1;
      covariance.block<kFeatures, kFeatures>(Index{i} * kFeatures, Index{j} * kFeatures) =
          lags[y * kLags + x];
    }
  }
  return Eigen::SelfAdjointEigenSolver<Eigen::MatrixXf>(covariance).operatorInverseSqrt();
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

Templates::Templates(const Kernels& kernels, const Catalogue& catalogue)
    : kernels_(&kernels), catalogue_(&catalogue) {
  Easel easel(kernels, catalogue, kWindowCells);
  std::vector<float> features;
  for (int index = 0; index < static_cast<int>(catalogue.objects.size()); ++index) {
    halvings_.push_back(halvings_of(catalogue.objects[index].drawing));
    first_view_.push_back(static_cast<int>(views_.size()));
    Sides& sides = sides_.emplace_back(Sides{kNever, 0});
    for (SampleView view : sample_views(catalogue, index)) {
      easel.frame(view, halvings_.back());
      view.bends = easel.bends(view);
      sides = {std::min(sides.least, view.side), std::max(sides.most, view.side)};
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
  for (const Care care : {rough, close}) {
    const Index rank = care == rough ? kRank / 2 : kRank;
    to_rank_[care] = projection_of(kernels, rows.topRows(rank));
    each_[care] = projection_of(kernels, -points.leftCols(rank).rowwise().normalized().unaryExpr(
                                             [](float x) { return std::isfinite(x) ? x : 0; }));
  }
  const Index wanted =
      std::max<Index>(kClusters * Index(catalogue.objects.size()), kFewestClusters);
  const Matrix means =
      cluster(points.leftCols(kScanRank), std::min({wanted, points.rows(), kMostClusters}));
  clusters_.resize(Index{round_up(static_cast<int>(means.rows()), 4)} * kScanRank);
  for (Index i = 0; i < means.size(); ++i) {
    clusters_[i] = static_cast<std::int16_t>(-means(i) * kClusterUnit);
  }
}

const SampleView& Templates::nearest(const Pose& pose) const {
  const SampleView* best = &views_[first_view_[pose.object]];
  double least = kNever;
  for (int view = first_view_[pose.object]; view < first_view_[pose.object + 1]; ++view) {
    if (const double apart = degrees_apart(*catalogue_, views_[view].pose, pose); apart < least) {
      least = apart;
      best = &views_[view];
    }
  }
  return *best;
}

void Templates::costs(const std::int16_t* window, Care care, float* out) const {
  alignas(kCacheLine) std::array<float, kRank> point;
  alignas(kCacheLine) std::array<std::int16_t, kRank> fixed;
  to_rank_[care].apply(window, point.data());
  kernels_->quantize(point.data(), to_rank_[care].rows(), kUnit, fixed.data());
  each_[care].apply(fixed.data(), out);
}

} // namespace eigenpose::detail
