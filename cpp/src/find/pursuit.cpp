#include "find/pursuit.hpp"

#include "model/poses.hpp"

namespace eigenpose::detail {
namespace {

constexpr int kMostFollowed = 48;
constexpr int kMostGuesses = 8; // at a place that is known exactly
constexpr int kMostFine = 6;

constexpr int kCoarseSteps = 4, kMiddleSteps = 2, kFineSteps = 5;

// The least share of a view that must agree. A neighbour may overlap a part, or a shadow cross it.
constexpr float kVisible = 0.45F;

constexpr float kPromising = 1.5F; // times the object's limit: a fit within this is worth more work

constexpr float kMostBeyondChance = 0.2F;

// The misfit that other things seldom get below. The more detail a view has, the higher it is, so
// such a view is still known under a shadow or other lamps.
float beyond_chance(float bends) {
  constexpr float kRate = 0.025F, kPlain = 6;
  return std::min(kRate * (std::sqrt(bends) - kPlain), kMostBeyondChance);
}

} // namespace

Pursuit::Pursuit(const Kernels& kernels, const Catalogue& catalogue, const Templates& templates)
    : catalogue_(&catalogue), templates_(&templates), fitter_(kernels, catalogue),
      coarse_(kMostFollowed), fine_(kMostFine), guesses_(kMostGuesses) {}

void Pursuit::begin(const Scene& scene, Scan& scan, const Quarry& quarry) {
  scene_ = &scene;
  scan_ = &scan;
  quarry_ = quarry;
}

Verdict Pursuit::pursue(const Lead* lead, const Lead* end) {
  constexpr float kSure = 0.2F; // of the limit: a fit this good is at the right place and scale
  coarse_.clear();
  const Fit first = follow(*lead);
  if (coarse_.empty()) {
    retry(first);
  }
  if (coarse_.empty()) {
    return {};
  }
  if (coarse_[0].misfit > kSure * limit_of(coarse_[0])) {
    follow_neighbours(lead, end);
  }
  follow_rivals();
  refine_the_best();
  return fine_.empty() ? Verdict{} : judge();
}

bool Pursuit::in_scale(const Fit& fit) const {
  constexpr double kSlack = 1.06;
  const double scale = fit.placement.scale;
  return scale * kSlack >= quarry_.least_scale && scale <= quarry_.most_scale * kSlack;
}

float Pursuit::limit_of(const Fit& fit) const {
  return catalogue_->objects[fit.pose.object].calibration.detail;
}

// Fits a lead coarsely, and keeps the fit if it is promising.
Fit Pursuit::follow(const Lead& lead) {
  constexpr float kHopelessExtra = 0.35F;   // of misfit beyond promise, after the first step
  constexpr float kPromisingExtra = 0.015F; // the same after the last
  constexpr float kMostPromising = 0.32F;
  constexpr float kPromisingSupport = 0.33F; // a fit also promises if this share of it agrees
  const std::vector<Drawing>& halvings = templates_->halvings(lead.start.pose.object);
  const float promise =
      kPromising * std::max(limit_of(lead.start), coarse_.empty() ? beyond_chance(lead.bends) : 0);
  const Fit fit = fitter_.fit(
      scan_->reduced(),
      halvings.empty() ? catalogue_->objects[lead.start.pose.object].drawing : halvings.front(),
      lead.start, {kCoarseSteps, kVisible, 0, promise + kHopelessExtra, false});
  if ((fit.misfit < std::min(promise + kPromisingExtra, kMostPromising) ||
       fit.support > kPromisingSupport) &&
      in_scale(fit) && !coarse_.full()) {
    coarse_.add(fit);
  }
  return fit;
}

// A fit that just fails has often found the place, but with the object's far side or its neighbour.
void Pursuit::retry(const Fit& near) {
  constexpr float kNearMiss = 0.35F; // of misfit
  constexpr int kGuesses = 3;
  constexpr float kWorthCost = 1.2F * kLikelyCost; // a window that is placed exactly matches better
  guesses_.clear();
  if (near.misfit < kNearMiss) {
    scan_->guess_again(near, quarry_, kGuesses, guesses_);
  }
  for (const Lead& lead : guesses_) {
    if (coarse_.empty() && lead.cost < kWorthCost &&
        distinct(*catalogue_, lead.start.pose, near.pose)) {
      follow(lead);
    }
  }
}

// Other levels may have seen another view at the same place.
void Pursuit::follow_neighbours(const Lead* lead, const Lead* end) {
  constexpr int kMost = 2;
  constexpr float kNear = 0.2F; // of the window
  const float near = kNear * lead->start.placement.scale *
                     window_side(catalogue_->objects[lead->start.pose.object].drawing);
  int followed = 0;
  for (const Lead* next = lead + 1; next != end && followed < kMost; ++next) {
    if (std::abs(next->x - lead->x) < near && std::abs(next->y - lead->y) < near &&
        lacks(*catalogue_, coarse_, next->start.pose)) {
      follow(*next);
      ++followed;
    }
  }
}

// The views that match the best fit's window nearly as well as any.
void Pursuit::follow_rivals() {
  constexpr float kNearly = 0.72F; // of the best guess's cost
  sort_by_misfit(coarse_);
  guesses_.clear();
  scan_->guess_again(coarse_[0], quarry_, kMostGuesses, guesses_);
  for (const Lead& lead : guesses_) {
    if (lead.cost < kNearly * guesses_[0].cost && lacks(*catalogue_, coarse_, lead.start.pose)) {
      follow(lead);
    }
  }
}

void Pursuit::refine_the_best() {
  // A coarse fit may be a rival if its misfit is within this of the best: a factor, and some more.
  constexpr float kRivalFactor = 1.6F, kRivalExtra = 0.02F;
  sort_by_misfit(coarse_);
  fine_.clear();
  for (Fit fit : coarse_) {
    if (fine_.full() || fit.misfit > kRivalFactor * coarse_[0].misfit + kRivalExtra) {
      break;
    }
    if (lacks(*catalogue_, fine_, fit.pose)) {
      const std::vector<Drawing>& halvings = templates_->halvings(fit.pose.object);
      for (std::size_t level = 1; level < halvings.size(); ++level) {
        fit = fitter_.fit(*scene_, halvings[level], fit, {kMiddleSteps, kVisible, 0, 1, false});
      }
      refine(fit);
    }
  }
}

// Fits a start finely. Whenever that gives the best fit so far, other views are tried in its place.
void Pursuit::refine(const Fit& start) {
  constexpr float kBetter = 0.9F; // of every other misfit
  const Drawing& drawing = catalogue_->objects[start.pose.object].drawing;
  std::array<Pose, 2> others{};
  int count = 0;
  int tried = 0;
  for (Fit next = start; !fine_.full(); next.pose = others[tried++]) {
    const Fit fit = fitter_.fit(*scene_, drawing, next, {kFineSteps, kVisible, 0, 1, true});
    if (in_scale(fit)) {
      const bool best = std::all_of(fine_.begin(), fine_.end(), [&](const Fit& other) {
        return fit.misfit < kBetter * other.misfit;
      });
      fine_.add(fit);
      if (best && (fit.misfit < std::max(kMostBeyondChance, kPromising * limit_of(fit)) ||
                   fit.support > kVisible)) {
        count = fitter_.sweep(others);
        tried = 0;
        next.placement = fit.placement;
      }
    }
    while (tried < count && !lacks(*catalogue_, fine_, others[tried])) {
      ++tried;
    }
    if (tried == count) {
      return;
    }
  }
}

// Among thousands of windows, some agree with a view by chance, and the more so the plainer it is.
Verdict Pursuit::judge() {
  // The support that chance reaches is about kChance + kChanceSpread / sqrt(bends).
  constexpr float kChance = 0.3F, kChanceSpread = 2, kMostVisible = 0.62F;
  constexpr float kIfWhole = 0.92F; // of that support, for a view whose misfit is within its limit
  const Fit& best = *weigh(*catalogue_, fine_, 1).best;
  const float bends = templates_->nearest(best.pose).bends;
  const float visible =
      std::clamp(kChance + kChanceSpread / std::sqrt(bends + 1), kVisible, kMostVisible);
  const float allowed = beyond_chance(bends);
  Verdict verdict = weigh(*catalogue_, fine_, visible, allowed);
  if (best.misfit > allowed) {
    verdict.distance = std::max(verdict.distance, kIfWhole * visible / (best.support + 1e-6F));
  }
  return verdict;
}

} // namespace eigenpose::detail
