#include "search/manifolds.hpp"

#include <numeric>

namespace eigenpose::detail {
namespace {

// Residuals are halved, so that the difference of two unit vectors fits.
constexpr double kResidualUnit = kUnit / 2;

// The nearest covariance may score this much above the blend, and the blend still count.
constexpr float kScreeningSlack = 20;

// Estimates fall by one from a knot to the next. If they are further off that, the frame is spoiled
// in a way that the knots' covariances do not share.
constexpr float kDisagreement = 0.75F;

using Residual = std::array<std::int16_t, kMaxComponents>;

// Where the cubic through four estimates crosses zero between the inner two.
float crossing(const std::array<float, 4>& e) {
  const float fall = e[1] - e[2];
  if (!(fall > 1e-6F)) {
    return 0.5F;
  }
  // The cubic is the chord plus t (t - 1) (a + b t).
  const float b = (e[3] - e[0]) * (1.0F / 6) + fall * 0.5F;
  const float a = (e[0] + e[2]) * 0.5F - e[1] + b;
  const float rate = 1 / fall;
  float t = e[1] * rate;
  for (int step = 0; step < 3; ++step) {
    t = std::min(std::max((e[1] + t * (t - 1) * (a + b * t)) * rate, 0.0F), 1.0F);
  }
  return t;
}

} // namespace

Manifolds::Manifolds(const Kernels& kernels, const Catalogue& catalogue,
                     const std::vector<Manifold>& manifolds, int components)
    : kernels_(&kernels), catalogue_(&catalogue), components_(components),
      size_(round_up(components, 2 * kMaxLanes)),
      factor_entries_(Index{size_} * (size_ + kernels.lanes) / 2) {
  for (std::size_t index = 0; index < manifolds.size(); ++index) {
    const Manifold& manifold = manifolds[index];
    firsts_.push_back({Index(rows_.size()) / size_, Index(knots_.size()),
                       Index(log_determinants_.size()), Index(placements_.size())});
    add_knots(catalogue.objects[index], manifold);
    add_covariances(manifold);
    for (std::size_t at = 0; at < manifold.placements.size(); at += components + 1) {
      const Affine row = add_row(placement_rows_, &manifold.placements[at], kResidualUnit);
      placements_.push_back({row.gain, manifold.placements[at + components]});
    }
  }
}

std::size_t Manifolds::bytes() const {
  return sizeof(std::int16_t) * (rows_.size() + factors_.size() + placement_rows_.size()) +
         sizeof(float) * (gains_.size() + log_determinants_.size()) + sizeof(Knot) * knots_.size() +
         sizeof(Affine) * placements_.size();
}

// For products with vectors that are held as int16 times `unit`.
Manifolds::Affine Manifolds::add_row(Buffer<std::int16_t>& table, const float* row,
                                     double unit) const {
  const double length = std::sqrt(std::inner_product(row, row + components_, row, 1e-20));
  for (int i = 0; i < size_; ++i) {
    table.push_back(
        static_cast<std::int16_t>(i < components_ ? std::lrint(row[i] * (kUnit / length)) : 0));
  }
  return {static_cast<float>(length / (kUnit * unit)), 0};
}

void Manifolds::add_knots(const Object& object, const Manifold& manifold) {
  const Index axes = object.axes();
  for (Index which = 0; which < object.knots; ++which) {
    const float* mean = &manifold.means[which * components_];
    for (int i = 0; i < size_; ++i) {
      const float value = i < components_ ? std::clamp(mean[i] * kUnit, -32767.0F, 32767.0F) : 0;
      rows_.push_back(static_cast<std::int16_t>(std::lrint(value)));
    }
    Knot knot = {{}, manifold.errors[which]};
    for (Index axis = 0; axis < axes; ++axis) {
      const float gain =
          add_row(rows_, &manifold.estimators[(which * axes + axis) * components_], kUnit).gain;
      const double at_mean = std::inner_product(mean, mean + components_, rows_.end() - size_, 0.0);
      knot.estimators[axis] = {gain, static_cast<float>(-at_mean * kUnit * gain)};
    }
    knots_.push_back(knot);
  }
}

void Manifolds::add_covariances(const Manifold& manifold) {
  const int lanes = kernels_->lanes;
  const Index triangle = Index{components_} * (components_ + 1) / 2;
  for (Index which = 0; which < Index(manifold.gains.size()) / components_; ++which) {
    const auto entry = [&](Index row, Index column) {
      return row < components_ && column <= row
                 ? manifold.roots[which * triangle + row * (row + 1) / 2 + column]
                 : std::int16_t{0};
    };
    for (int block = 0; block < size_; block += kMaxLanes) {
      for (int column = 0; column < block + kMaxLanes; column += 2) {
        for (int row = std::max(block, column - column % lanes); row < block + kMaxLanes; ++row) {
          factors_.insert(factors_.end(), {entry(row, column), entry(row, column + 1)});
        }
      }
    }
    double log_determinant = 0;
    for (int row = 0; row < size_; ++row) {
      const double gain = row < components_ ? manifold.gains[which * components_ + row] : 0;
      gains_.push_back(static_cast<float>(gain / kResidualUnit));
      log_determinant -= row < components_ ? 2 * std::log(gain * entry(row, row)) : 0;
    }
    log_determinants_.push_back(static_cast<float>(log_determinant));
  }
}

// At the four knots around an interval of one axis. On a surface, each is blended along the other.
std::array<float, 4> Manifolds::estimates(const Pose& pose, int axis, int interval,
                                          const std::int16_t* y) const {
  const Sheet& sheet = catalogue_->sheet(pose);
  const Firsts& first = firsts_[pose.object];
  const KnotAxis& other = sheet.axes[1 - axis];
  const int lines = other.present() ? 4 : 1;
  const int beside = other.present() ? other.interval_at(pose.at[1 - axis]) : 1;
  std::array<const std::int16_t*, 16> rows; // NOLINT(*-member-init): written up to 4 * lines
  std::array<const Affine*, 16> affine;     // NOLINT(*-member-init)
  std::array<float, 16> products;           // NOLINT(*-member-init)
  for (int i = 0; i < 4 * lines; ++i) {
    const int along = sheet.axes[axis].wrap(interval - 1 + i % 4);
    const int across = other.wrap(beside - 1 + i / 4);
    const Index knot = axis == 0 ? sheet.knot(along, across) : sheet.knot(across, along);
    rows[i] = &rows_[(first.row + knot * (lines == 1 ? 2 : 3) + 1 + axis) * size_];
    affine[i] = &knots_[first.knot + knot].estimators[axis];
  }
  kernels_->dots(rows.data(), 4 * lines, size_, y, products.data());
  const std::array<float, 4> weights =
      lines == 1 ? std::array<float, 4>{1}
                 : cubic_weights(pose.at[1 - axis] - static_cast<float>(beside));
  std::array<float, 4> blended{};
  for (int i = 0; i < 4 * lines; ++i) {
    blended[i % 4] += weights[i / 4] * (affine[i]->gain * products[i] + affine[i]->offset);
  }
  return blended;
}

Manifolds::Settled Manifolds::settle_along(Pose& pose, int axis, const std::int16_t* y,
                                           int reach) const {
  const KnotAxis& along = catalogue_->sheet(pose).axes[axis];
  int interval = along.interval_at(pose.at[axis]);
  for (int steps = 0;; ++steps) {
    const std::array<float, 4> e = estimates(pose, axis, interval, y);
    if (e[1] >= 0 && e[2] <= 0) {
      pose.at[axis] = static_cast<float>(interval) + crossing(e);
      return {0, true, std::abs(e[1] - e[2] - 1) < kDisagreement};
    }
    const int towards = e[1] + e[2] > 0 ? 1 : -1;
    const int next = interval + towards;
    const bool at_end = !along.closed && (next < along.low() || next >= along.high());
    if (at_end || steps == reach) {
      pose.at[axis] = static_cast<float>(std::max(interval, next));
      const float past = std::abs(e[towards > 0 ? 2 : 1]) * static_cast<float>(along.step);
      return {at_end ? past : 0, at_end, at_end};
    }
    interval = along.wrap(next);
  }
}

Manifolds::Settled Manifolds::settle(Pose& pose, const std::int16_t* y, int reach) const {
  Settled turn = settle_along(pose, 0, y, reach);
  if (!catalogue_->sheet(pose).axes[1].present()) {
    return turn;
  }
  // Each estimator discounts the other axis, so they disturb each other little.
  constexpr float kStill = 0.02F; // knots
  Settled tilt = turn;
  for (int round = 0; round < 3; ++round) {
    const float before = pose.at[1];
    tilt = settle_along(pose, 1, y, reach);
    if (std::abs(pose.at[1] - before) < kStill) {
      break;
    }
    turn = settle_along(pose, 0, y, reach);
  }
  return {std::max(turn.overshoot, tilt.overshoot), turn.crossed && tilt.crossed, turn.steady};
}

void Manifolds::residual(const Pose& pose, const std::int16_t* y, std::int16_t* out) const {
  const Blend<16> knots = catalogue_->sheet(pose).around(pose.at);
  std::array<const std::int16_t*, 16> means; // NOLINT(*-member-init): written up to the count
  for (int i = 0; i < knots.count; ++i) {
    const Index row = Index{knots.item[i]} * (knots.count == 4 ? 2 : 3);
    means[i] = &rows_[(firsts_[pose.object].row + row) * size_];
  }
  kernels_->subtract_blend(y, means.data(), knots.weight.data(), knots.count, size_, out);
}

// Blending the scores interpolates the inverse covariances, and their log-determinants.
Match Manifolds::measure(const Pose& pose, const std::int16_t* y, float limit) const {
  alignas(kCacheLine) Residual offset;
  residual(pose, y, offset.data());
  const Sheet& sheet = catalogue_->sheet(pose);
  Blend<4> near = sheet.blend(sheet.covariances, pose.at);
  const auto nearest =
      std::max_element(near.weight.begin(), near.weight.begin() + near.count) - near.weight.begin();
  std::swap(near.item[0], near.item[nearest]);
  std::swap(near.weight[0], near.weight[nearest]);
  Match match = {pose, 0, 0, 0, 0};
  for (int i = 0; i < near.count; ++i) {
    const Index which = firsts_[pose.object].covariance + near.item[i];
    const float most = i == 0 ? limit + kScreeningSlack - log_determinants_[which] : kNever;
    const float distance2 = kernels_->whiten(&factors_[which * factor_entries_],
                                             &gains_[which * size_], size_, offset.data(), most);
    if (distance2 > most) {
      return {pose, 0, kNever, kNever, kNever};
    }
    match.misfit += near.weight[i] * distance2;
    match.score += near.weight[i] * (distance2 + log_determinants_[which]);
  }
  match.surprise = match.misfit / static_cast<float>(components_);
  return match;
}

Displacement Manifolds::displacement(const Pose& pose, const std::int16_t* y) const {
  alignas(kCacheLine) Residual offset;
  residual(pose, y, offset.data());
  const Sheet& sheet = catalogue_->sheet(pose);
  const Index first =
      firsts_[pose.object].placement + 4 * Index{sheet.blend(sheet.placements, pose.at).heaviest()};
  std::array<const std::int16_t*, 4> rows{};
  std::array<float, 4> moved{};
  for (Index i = 0; i < 4; ++i) {
    rows[i] = &placement_rows_[(first + i) * size_];
  }
  kernels_->dots(rows.data(), 4, size_, offset.data(), moved.data());
  for (Index i = 0; i < 4; ++i) {
    moved[i] = placements_[first + i].gain * moved[i] + placements_[first + i].offset;
  }
  return {moved[0], moved[1], moved[2], moved[3]};
}

KnotErrors Manifolds::errors(const Pose& pose) const {
  const Sheet& sheet = catalogue_->sheet(pose);
  const Blend<4> near = sheet.between(pose.at);
  KnotErrors blended{};
  for (int i = 0; i < near.count; ++i) {
    const KnotErrors& own = knots_[firsts_[pose.object].knot + near.item[i]].errors;
    blended.spread += near.weight[i] * own.spread;
    blended.floor += near.weight[i] * own.floor;
    blended.outside += near.weight[i] * own.outside;
  }
  return blended;
}

} // namespace eigenpose::detail
