#include "find/templates.hpp"

#include <Eigen/Eigenvalues>
#include <cstdlib>

#include "model/poses.hpp"

namespace eigenpose::detail {
namespace {

using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

constexpr int kCoarsestCells = 500; // a drawing is halved until it has no more
constexpr double kViewDegrees = 11; // from one template to the next; twice that with two angles
constexpr int kClusters = 6;        // for each object, on average
constexpr Index kFewestClusters = 32, kMostClusters = 1024;

// A backdrop's features are alike over about this many cells, for this share of their variance.
constexpr float kBackdropReach = 1.5F;
constexpr float kBackdropShare = 0.6F;

std::vector<Drawing> halvings_of(const Drawing& drawing) {
  std::vector<Drawing> halvings;
  for (const Drawing* last = &drawing;
       last->columns * last->rows > kCoarsestCells && std::min(last->columns, last->rows) >= 14;
       last = &halvings.front()) {
    halvings.insert(halvings.begin(), halved(*last));
  }
  return halvings;
}

void list_views(const Catalogue& catalogue, int index, std::vector<Templates::View>& views) {
  const Object& object = catalogue.objects[index];
  for (int sheet = 0; sheet < static_cast<int>(object.sheets.size()); ++sheet) {
    const auto positions = [&](const KnotAxis& axis) {
      const double span = axis.high() - axis.low();
      const double steps = std::ceil(span * axis.step / (kViewDegrees * object.axes()));
      const int count = axis.present() ? static_cast<int>(std::clamp(steps, 3.0, 60.0)) : 1;
      std::vector<float> along(count);
      for (int i = 0; i < count; ++i) {
        along[i] = static_cast<float>(axis.low() + span * (i + 0.5) / count);
      }
      return along;
    };
    for (const float tilt : positions(object.sheets[sheet].axes[1])) {
      for (const float turn : positions(object.sheets[sheet].axes[0])) {
        const Pose pose = {index, sheet, {turn, tilt}};
        const double roll = object.drawing.spin * angle_of(catalogue, pose) * kRadiansPerDegree;
        views.push_back({pose, static_cast<float>(roll)});
      }
    }
  }
}

// Draws views into a window with a cell to spare on each side, and takes their features.
class Easel {
public:
  Easel(const Kernels& kernels, const Catalogue& catalogue)
      : kernels_(&kernels), canvas_(kernels, catalogue), u_(kCount), v_(kCount), pixels_(kCount),
        scratch_(Index{2} * kFeatures * (kPitch + 2 * kMaxLanes)),
        features_(kCells * kCells * kFeatures) {
    for (int i = 0; i < kCount; ++i) {
      const std::div_t at = std::div(i, kPitch);
      u_[i] = static_cast<float>(at.rem) - (kSide - 1) / 2.0F;
      v_[i] = static_cast<float>(at.quot) - (kSide - 1) / 2.0F;
    }
  }

  // The mean over a darker and a lighter backdrop: an outline keeps its direction, not its sign.
  Eigen::RowVectorXf features(const Drawing& whole, const Drawing& drawing,
                              const Templates::View& view) {
    canvas_.prepare(drawing);
    canvas_.draw(view.pose, false);
    const Cells& cells = canvas_.cells();
    const float zoom = window_side(whole) / (kWindowPixels * drawing.cell);
    const float a = zoom * std::cos(view.roll);
    const float b = zoom * std::sin(view.roll);
    const Sampling map = {
        static_cast<float>(drawing.columns - 1) / 2 + (whole.x - drawing.x) / drawing.cell,
        a,
        -b,
        static_cast<float>(drawing.rows - 1) / 2 + (whole.y - drawing.y) / drawing.cell,
        b,
        a,
        1,
        0};
    const float tone = kernels_->fit.total(cells.ink, cells.count) /
                       (kernels_->fit.total(cells.opacity, cells.count) + 1e-6F);
    Eigen::RowVectorXf mean = Eigen::RowVectorXf::Zero(kWindowFeatures);
    for (const float backdrop : {tone - kContrast, tone + kContrast}) {
      kernels_->fit.shade(cells, {1, 0, backdrop, 0, 0, 0, 0, 0, 0});
      Cells window{};
      window.count = kCount;
      window.u = u_.data();
      window.v = v_.data();
      kernels_->fit.sample({cells.expected, drawing.columns, drawing.rows, drawing.columns}, map,
                           window, pixels_.data());
      kernels_->fit.features({pixels_.data(), kSide, kSide, kPitch}, kFaintGradient, kFeatureScale,
                             scratch_.data(), features_.data(), kCells * kFeatures);
      for (Index i = 0; i < kWindowFeatures; ++i) {
        constexpr Index kRow = Index{kWindowCells} * kFeatures;
        mean(i) +=
            static_cast<float>(features_[((i / kRow + 1) * kCells + 1) * kFeatures + i % kRow]) /
            (2 * kUnit);
      }
    }
    return mean;
  }

private:
  static constexpr Index kCells = kWindowCells + 2;
  static constexpr int kSide = kCells * kFeatureStride;
  static constexpr int kPitch = round_up(kSide, kMaxLanes);
  static constexpr int kCount = kSide * kPitch;
  static constexpr float kContrast = 0.3F; // of the drawing's range

  const Kernels* kernels_;
  Canvas canvas_;
  Buffer<float> u_, v_, pixels_, scratch_;
  Buffer<std::int16_t> features_;
};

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
  for (int index = 0; index < static_cast<int>(catalogue.objects.size()); ++index) {
    halvings_.push_back(halvings_of(catalogue.objects[index].drawing));
    first_view_.push_back(static_cast<int>(views_.size()));
    list_views(catalogue, index, views_);
  }
  first_view_.push_back(static_cast<int>(views_.size()));

  Easel easel(kernels, catalogue);
  Matrix templates(views_.size(), kWindowFeatures);
  for (Index i = 0; i < templates.rows(); ++i) {
    // The coarsest drawing that is about as fine as the window.
    const int object = views_[i].pose.object;
    const Drawing& whole = catalogue.objects[object].drawing;
    const auto fine_enough =
        std::find_if(halvings_[object].begin(), halvings_[object].end(), [](const Drawing& half) {
          return std::max(half.columns, half.rows) >= kWindowPixels * 3 / 4;
        });
    templates.row(i) = easel.features(
        whole, fine_enough != halvings_[object].end() ? *fine_enough : whole, views_[i]);
  }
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
