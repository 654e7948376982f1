// Format 1 had a whitening factor at every knot, one axis, and no drawings. Every factor is kept,
// so that an object's limit still holds. docs/format.md lists what the rest becomes.
#include "model/migration.hpp"

#include <Eigen/Core>

#include "model/catalogue.hpp"
#include "search/projection.hpp"

namespace eigenpose::detail {
namespace {

using Floats = std::vector<float>;
using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

constexpr int kMaxKnots = 128;
constexpr double kBendShare = 0.55;
constexpr float kNoLimit = 1e8F;
constexpr float kPhotoHeight = 128; // format 1 kept only the shape of the photos

bool is_mirrored(const Floats& rows, Index columns) {
  constexpr float kSameEntry = 1e-6F; // well below a step of the fixed point
  for (Index cell = 0; cell < Index(rows.size()); ++cell) {
    for (const Index way : {1, 2}) {
      if (std::abs(rows[cell] - sign_of(cell / columns, way) * rows[mirror_of(cell, way)]) >
          kSameEntry) {
        return false;
      }
    }
  }
  return true;
}

void migrate_shared(Group& group) {
  std::vector<std::int32_t> head = group.integers("HEAD", 5);
  require(head[1] >= 1 && head[1] <= kMaxSide, "its resolution is out of range");
  require(head[2] >= 1 && head[2] <= kMaxComponents, "its components are out of range");
  const Index cells = Index{head[1]} * head[1] * (head[3] == 0 ? 1 : 3);
  const Floats rows = group.floats("BASE", head[2] * cells, 2);
  head.push_back(static_cast<std::int32_t>(group.find("BLOK") != nullptr));
  head.push_back(static_cast<std::int32_t>(head[1] == kPlaneSide && is_mirrored(rows, cells)));
  head.push_back(head[2]);
  group.set("HEAD", head);
}

Eigen::MatrixXd factor_of(const std::int16_t* root, const float* gains, Index size) {
  Eigen::MatrixXd factor = Eigen::MatrixXd::Zero(size, size);
  for (Index row = 0; row < size; ++row) {
    for (Index column = 0; column <= row; ++column) {
      factor(row, column) = double{gains[row]} * *root++;
    }
    require(factor(row, row) > 1e-12, "a covariance is not positive definite");
  }
  return factor;
}

// The sections that a knot's mean, tangent and factor give.
struct Knots {
  Floats estimators, errors, sketches;

  void add(const Eigen::MatrixXd& factor, const Eigen::VectorXd& tangent,
           const Eigen::VectorXd& bend, float spread, float floor) {
    // The curve's bend counts as one more disturbance, so that the estimate holds between knots.
    const Eigen::VectorXd along = factor * tangent;
    const Eigen::VectorXd aside = factor * bend * kBendShare;
    const Eigen::VectorXd whitened = along - aside * aside.dot(along) / (1 + aside.squaredNorm());
    const double speed2 = std::max(whitened.dot(along), 1e-6);
    for (const double entry : Eigen::VectorXd(factor.transpose() * whitened / speed2)) {
      estimators.push_back(static_cast<float>(entry));
    }
    errors.insert(errors.end(), {spread, floor, 0});
    const Index dims = std::min<Index>(factor.rows(), kShortlistDims);
    Eigen::MatrixXd root = Eigen::MatrixXd::Identity(kShortlistDims, kShortlistDims);
    factor.topLeftCorner(dims, dims)
        .triangularView<Eigen::Lower>()
        .solveInPlace(root.topLeftCorner(dims, dims));
    const Eigen::MatrixXf sketch = (root * root.transpose()).cast<float>();
    sketches.insert(sketches.end(), sketch.data(), sketch.data() + sketch.size());
  }
};

void migrate_object(Group& group, const Group& shared) {
  const Index size = shared.integers("HEAD", 8)[2];
  const Floats view = shared.floats("VIEW", 6, 1e9F);
  const float width = std::max(kPhotoHeight * std::sqrt(std::abs(view[4] * view[5])), 1.0F);
  const Index triangle = size * (size + 1) / 2;
  const Floats curves = group.floats("CURV", group.get("CURV", Element::f32).count / 4 * 4, 1e6F);
  require(!curves.empty(), "an object has no curves");
  Index count = 0;
  for (std::size_t at = 0; at < curves.size(); at += 4) {
    count += static_cast<Index>(curves[at + 2]);
    require(curves[at + 2] >= 4 && count <= kMaxKnots, "a curve is malformed");
  }
  const Floats limits = group.floats("LIMS", 3, 1e9F);
  const Floats stored_means = group.floats("MEAN", count * size, 2);
  const Floats gains = group.floats("GAIN", count * size, 1e3F);
  const std::vector<std::int16_t> roots = group.shorts("ROOT", count * triangle);
  const Eigen::Map<const Matrix> means(stored_means.data(), count, size);

  Floats grid;
  Floats kept_gains;
  std::vector<std::int16_t> kept_roots;
  Knots knots;
  Index first = 0;
  for (std::size_t at = 0; at < curves.size(); at += 4) {
    const KnotAxis axis = {curves[at], curves[at + 1], static_cast<int>(curves[at + 2]),
                           curves[at + 3] != 0};
    for (int i = 0; i < axis.knots; ++i) {
      const auto beside = [&](int offset) {
        return first +
               (axis.closed ? axis.wrap(i + offset) : std::clamp(i + offset, 0, axis.knots - 1));
      };
      const auto mean = [&](int offset) {
        return Eigen::VectorXd(means.row(beside(offset)).transpose().cast<double>());
      };
      const auto factor = [&](int offset) {
        return factor_of(&roots[beside(offset) * triangle], &gains[beside(offset) * size], size);
      };
      const bool beyond = !axis.closed && (i == 0 || i == axis.knots - 1);
      Eigen::VectorXd tangent = (mean(1) - mean(-1)) / 2;
      Eigen::VectorXd bend = mean(1) + mean(-1) - 2 * mean(0);
      if (beyond) {
        const int inwards = i == 0 ? 1 : -1;
        tangent = inwards * (2 * mean(inwards) - 1.5 * mean(0) - 0.5 * mean(2 * inwards));
        bend = mean(2 * inwards) + mean(0) - 2 * mean(inwards);
      }
      const Index knot = first + i;
      // Format 1's sigma came from this central difference, which sees the covariance turn too.
      const double speed =
          (factor(1) * (mean(1) - mean(0)) - factor(-1) * (mean(-1) - mean(0))).norm() /
          (beyond ? 1 : 2);
      knots.add(factor(0), tangent, bend, static_cast<float>(axis.step / std::max(speed, 1e-3)),
                limits[2]);
      if (!beyond) {
        kept_roots.insert(kept_roots.end(), &roots[knot * triangle],
                          &roots[knot * triangle] + triangle);
        kept_gains.insert(kept_gains.end(), &gains[knot * size], &gains[knot * size] + size);
      }
    }
    const auto items = static_cast<float>(axis.closed ? axis.knots : axis.knots - 2);
    grid.insert(grid.end(), {curves[at], curves[at + 1], static_cast<float>(axis.knots),
                             curves[at + 3], items, 1, 1, 0, 1, 1, 0, 1, 1, 1});
    first += axis.knots;
  }

  const auto integer = static_cast<std::int32_t>(group.find("INTL") != nullptr);
  group.erase("CURV");
  group.erase("INTL");
  group.set("KIND", std::vector<std::int32_t>{integer, 0, 0, 0});
  group.set("MOVE", Floats(4));
  group.set("SIZE", Floats{width, kPhotoHeight, width / 2, kPhotoHeight / 2});
  group.set("GRID", grid);
  group.set("LIMS", Floats{limits[0], kNoLimit, limits[1], kNoLimit, kNoLimit, kNoLimit});
  group.set("STEP", knots.estimators);
  group.set("ERRS", knots.errors);
  group.set("SKET", knots.sketches);
  group.set("ROOT", kept_roots);
  group.set("GAIN", kept_gains);
  group.set("PLAC", Floats(curves.size() * (size + 1)));
}

} // namespace

std::vector<Group> current_groups(const std::uint8_t* bytes, std::size_t size) {
  std::vector<Group> groups = parse_file(bytes, size);
  if (format_version(bytes) == 1) {
    migrate_shared(groups.front());
    std::for_each(groups.begin() + 1, groups.end(),
                  [&](Group& group) { migrate_object(group, groups.front()); });
  }
  return groups;
}

} // namespace eigenpose::detail
