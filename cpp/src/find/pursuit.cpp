#include "find/pursuit.hpp"

namespace eigenpose::detail {
namespace {

constexpr int kMostFollowed = 48;
constexpr int kGuesses = 3; // at a place that is known exactly
constexpr int kMostFine = 4;

constexpr int kCoarseSteps = 3, kFineSteps = 5;

// A coarse fit is promising if its visible part is within this many times the object's limit.
constexpr float kPromising = 1.5F, kPromisingExtra = 0.015F;
constexpr float kMostPromising = 0.22F;
constexpr float kPromisingSupport = 0.4F; // or if this share of it agrees closely

constexpr float kHopeless = 1.5F, kHopelessExtra = 0.25F; // the same, after its first step

// It may be a rival if its misfit is within this of the best: a factor, and a little more.
constexpr float kRivalFactor = 1.6F, kRivalExtra = 0.02F;

} // namespace

Pursuit::Pursuit(const Kernels& kernels, const Catalogue& catalogue, const Templates& templates)
    : catalogue_(&catalogue), templates_(&templates), fitter_(kernels, catalogue),
      coarse_(kMostFollowed), fine_(kMostFine), guesses_(kGuesses) {}

void Pursuit::begin(const Scene& scene, const Scan& scan, const Quarry& quarry, float visible) {
  scene_ = &scene;
  reduced_ = &scan.reduced();
  quarry_ = quarry;
  visible_ = visible;
  coarse_.clear();
}

bool Pursuit::in_scale(const Fit& fit) const {
  constexpr double kSlack = 1.06;
  const double scale = fit.placement.scale;
  return scale * kSlack >= quarry_.least_scale && scale <= quarry_.most_scale * kSlack;
}

bool Pursuit::follow(const Lead& lead) {
  const Object& object = catalogue_->objects[lead.start.pose.object];
  const std::vector<Drawing>& halvings = templates_->halvings(lead.start.pose.object);
  const Fit fit = fitter_.fit(
      *reduced_, halvings.empty() ? object.drawing : halvings.front(), lead.start,
      {kCoarseSteps, visible_, 0, kHopeless * object.calibration.detail + kHopelessExtra, false});
  const bool promising =
      (fit.misfit <
           std::min(kPromising * object.calibration.detail + kPromisingExtra, kMostPromising) ||
       fit.support > kPromisingSupport) &&
      in_scale(fit) && !coarse_.full();
  if (promising) {
    coarse_.add(fit);
  }
  return promising;
}

bool Pursuit::is_new(const Pose& pose) { return lacks(*catalogue_, coarse_, pose); }

void Pursuit::refine(const Fit& start) {
  const Object& object = catalogue_->objects[start.pose.object];
  const Fit fit = fitter_.fit(*scene_, object.drawing, start, {kFineSteps, visible_, 0, 1, true});
  if (in_scale(fit) && !fine_.full()) {
    fine_.add(fit);
  }
}

Verdict Pursuit::conclude(Scan& scan) {
  if (coarse_.empty()) {
    return {};
  }
  sort_by_misfit(coarse_);
  guesses_.clear();
  scan.guess_again(coarse_[0], quarry_, kGuesses, guesses_);
  for (const Lead& lead : guesses_) {
    if (is_new(lead.start.pose)) {
      follow(lead);
    }
  }
  sort_by_misfit(coarse_);
  fine_.clear();
  for (Fit fit : coarse_) {
    if (fine_.full() || fit.misfit > kRivalFactor * coarse_[0].misfit + kRivalExtra) {
      break;
    }
    if (lacks(*catalogue_, fine_, fit.pose)) {
      const std::vector<Drawing>& halvings = templates_->halvings(fit.pose.object);
      for (std::size_t level = 1; level < halvings.size(); ++level) {
        fit = fitter_.fit(*scene_, halvings[level], fit, {2, visible_, 0, 1, false});
      }
      refine(fit);
      std::array<Pose, 2> others{};
      const int count = fine_.size() == 1 ? fitter_.sweep(others) : 0;
      for (int i = 0; i < count; ++i) {
        refine({others[i], fine_[0].placement});
      }
    }
  }
  return fine_.empty() ? Verdict{} : weigh(*catalogue_, fine_, visible_);
}

} // namespace eigenpose::detail
