#include "search/manifolds.hpp"

namespace eigenpose::detail {
namespace {

// Residuals are halved, so that the difference of two unit vectors fits.
constexpr double kResidualUnit = kUnit / 2;

// The nearest covariance may score this much above the blend, and the blend still count.
constexpr float kScreeningSlack = 20;

// Means repeat past each end of a line, so that the four around any interval lie side by side.
constexpr int kBefore = 1, kAfter = 2;

using Residual = std::array<std::int16_t, kMaxComponents>;

} // namespace

Manifolds::Manifolds(const Kernels& kernels, const Catalogue& catalogue,
                     const std::vector<Manifold>& manifolds, int components, int scored)
    : kernels_(&kernels), catalogue_(&catalogue), scored_(scored),
      size_(round_up(scored, 2 * kMaxLanes)),
      factor_entries_(Index{size_} * (size_ + kernels.lanes) / 2),
      estimators_(kernels, catalogue, manifolds, components),
      placements_(kernels, scored, kResidualUnit) {
  for (std::size_t index = 0; index < manifolds.size(); ++index) {
    const Manifold& manifold = manifolds[index];
    for (const Sheet& sheet : catalogue.objects[index].sheets) {
      firsts_.push_back({Index(means_.size()) / size_ + kBefore, Index(errors_.size()),
                         Index(log_determinants_.size()), placements_.count()});
      add_means(sheet, manifold, components);
    }
    errors_.insert(errors_.end(), manifold.errors.begin(), manifold.errors.end());
    add_covariances(manifold);
    for (std::size_t at = 0; at < manifold.placements.size(); at += scored + 1) {
      placements_.add(&manifold.placements[at], nullptr, manifold.placements[at + scored]);
    }
  }
}

std::size_t Manifolds::bytes() const {
  return estimators_.bytes() + sizeof(std::int16_t) * (means_.size() + factors_.size()) +
         sizeof(float) * (gains_.size() + log_determinants_.size()) +
         sizeof(KnotErrors) * errors_.size() + placements_.bytes();
}

void Manifolds::add_means(const Sheet& sheet, const Manifold& manifold, Index components) {
  for (const Index knot : sheet.knots_with_margins(kBefore, kAfter)) {
    const float* mean = &manifold.means[knot * components];
    for (int i = 0; i < size_; ++i) {
      const float value = i < scored_ ? std::clamp(mean[i] * kUnit, -32767.0F, 32767.0F) : 0;
      means_.push_back(static_cast<std::int16_t>(std::lrint(value)));
    }
  }
}

void Manifolds::add_covariances(const Manifold& manifold) {
  const int lanes = kernels_->lanes;
  const Index triangle = Index{scored_} * (scored_ + 1) / 2;
  for (Index which = 0; which < Index(manifold.gains.size()) / scored_; ++which) {
    const auto entry = [&](Index row, Index column) {
      return row < scored_ && column <= row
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
      const double gain = row < scored_ ? manifold.gains[which * scored_ + row] : 0;
      gains_.push_back(static_cast<float>(gain / kResidualUnit));
      log_determinant -= row < scored_ ? 2 * std::log(gain * entry(row, row)) : 0;
    }
    log_determinants_.push_back(static_cast<float>(log_determinant));
  }
}

EIGENPOSE_HOT void Manifolds::residual(const Sheet& sheet, const Position& at,
                                       const std::int16_t* y, std::int16_t* out) const {
  const auto& [turn, tilt] = sheet.axes;
  const int interval = turn.interval_at(at[0]);
  const std::array<float, 4> across = cubic_weights(at[0] - static_cast<float>(interval));
  const std::int16_t* const means = &means_[(firsts_[sheet.number].mean + interval - 1) * size_];
  if (!tilt.present()) {
    kernels_->subtract_blend(y, 0.5F, means, across.data(), 0.5F, size_, out);
    return;
  }
  const int row = tilt.interval_at(at[1]);
  const std::array<float, 4> down = cubic_weights(at[1] - static_cast<float>(row));
  const Index line = Index{turn.knots + kBefore + kAfter} * size_;
  for (int i = 0; i < 4; ++i) {
    kernels_->subtract_blend(i == 0 ? y : out, i == 0 ? 0.5F : 1, means + (row - 1 + i) * line,
                             across.data(), down[i] / 2, size_, out);
  }
}

EIGENPOSE_HOT void Manifolds::expect(const Pose& pose) const {
  constexpr Index kLead = 512; // entries of a factor, from which the CPU follows by itself
  const Sheet& sheet = catalogue_->sheet(pose);
  const Firsts& first = firsts_[sheet.number];
  const auto knot = static_cast<int>(pose.at[0]);
  const auto line = static_cast<int>(pose.at[1]);
  const Index mean = first.mean + line * Index{sheet.axes[0].knots + kBefore + kAfter} + knot;
  prefetch_all(&means_[mean * size_], -2 * Index{size_}, 4 * Index{size_});
  prefetch(&errors_[first.knot + sheet.knot(knot, line)]);
  placements_.expect(first.placement + 4 * Index{sheet.blend(sheet.placements, pose.at).heaviest()},
                     4);
  const Blend<4> near = sheet.blend(sheet.covariances, pose.at);
  for (int i = 0; i < near.count; ++i) {
    const Index which = first.covariance + near.item[i];
    prefetch_all(&gains_[which * size_], 0, size_);
    prefetch_all(&factors_[which * factor_entries_], 0, kLead);
  }
}

// Blending the scores interpolates the inverse covariances, and their log-determinants.
EIGENPOSE_HOT Match Manifolds::measure(const Pose& pose, const std::int16_t* y, float limit) const {
  const Sheet& sheet = catalogue_->sheet(pose);
  alignas(kCacheLine) Residual offset;
  residual(sheet, pose.at, y, offset.data());
  const Blend<4> near = sheet.blend(sheet.covariances, pose.at);
  Match match = {pose, 0, 0, 0, 0};
  for (int i = 0; i < near.count; ++i) {
    const Index which = firsts_[sheet.number].covariance + near.item[i];
    const float most = i == 0 ? limit + kScreeningSlack - log_determinants_[which] : kNever;
    const float distance2 = kernels_->whiten(&factors_[which * factor_entries_],
                                             &gains_[which * size_], size_, offset.data(), most);
    if (distance2 > most) {
      return {pose, 0, kNever, kNever, kNever};
    }
    match.misfit += near.weight[i] * distance2;
    match.score += near.weight[i] * (distance2 + log_determinants_[which]);
  }
  match.surprise = match.misfit / static_cast<float>(scored_);
  return match;
}

EIGENPOSE_HOT Displacement Manifolds::displacement(const Pose& pose, const std::int16_t* y) const {
  const Sheet& sheet = catalogue_->sheet(pose);
  alignas(kCacheLine) Residual offset;
  residual(sheet, pose.at, y, offset.data());
  const Index nearest = sheet.blend(sheet.placements, pose.at).heaviest();
  Rows::Values moved; // NOLINT(*-member-init): written next
  placements_.apply(firsts_[sheet.number].placement + 4 * nearest, 4, offset.data(), moved);
  return {moved[0], moved[1], moved[2], moved[3]};
}

EIGENPOSE_HOT KnotErrors Manifolds::errors(const Pose& pose) const {
  const Sheet& sheet = catalogue_->sheet(pose);
  const Blend<4> near = sheet.between(pose.at);
  KnotErrors blended{};
  for (int i = 0; i < near.count; ++i) {
    const KnotErrors& own = errors_[firsts_[sheet.number].knot + near.item[i]];
    blended.spread += near.weight[i] * own.spread;
    blended.floor += near.weight[i] * own.floor;
    blended.outside += near.weight[i] * own.outside;
  }
  return blended;
}

} // namespace eigenpose::detail
