#include "fit/verdict.hpp"

#include "model/poses.hpp"

namespace eigenpose::detail {
namespace {

struct Distances {
  float detail, chroma;

  [[nodiscard]] float worse() const { return std::max(detail, chroma); }
};

// A view passes whole, or by the share of it that agrees closely.
Distances distances_of(const Catalogue& catalogue, const Fit& fit, float visible, float allowed) {
  const Calibration& limits = catalogue.objects[fit.pose.object].calibration;
  const float whole = fit.misfit / std::max(limits.detail, allowed);
  const float part = visible / (fit.support + 1e-6F);
  const float chroma = whole <= 1 || visible >= kMostlyHidden ? fit.chroma / limits.chroma : 0;
  return {std::min(std::sqrt(whole), part), std::sqrt(chroma)};
}

// Faint shading tells two views of one object apart where their gradients' directions do not.
bool clearly_worse(const Fit& fit, const Fit& best) {
  constexpr float kNoisier = 1.3F;
  constexpr float kUnsettled = 3e-5F; // of noise: what two fits of one picture may differ by
  return fit.pose.object == best.pose.object && fit.noise > kNoisier * best.noise + kUnsettled &&
         fit.misfit > kNoisier * best.misfit - 0.002F;
}

} // namespace

void sort_by_misfit(Fits& fits) {
  std::sort(fits.begin(), fits.end(),
            [](const Fit& a, const Fit& b) { return a.misfit < b.misfit; });
}

bool lacks(const Catalogue& catalogue, Fits& fits, const Pose& pose) {
  return std::all_of(fits.begin(), fits.end(),
                     [&](const Fit& fit) { return distinct(catalogue, fit.pose, pose); });
}

Verdict weigh(const Catalogue& catalogue, Fits& fits, float visible, float allowed) {
  // A view whose colours are wrong is no better for fitting in grey.
  const auto cost = [&](const Fit& fit) {
    return (visible < kMostlyHidden ? 1 - fit.support : fit.misfit) +
           (distances_of(catalogue, fit, visible, allowed).chroma > 1 ? 1.0F : 0.0F);
  };
  const Fit& best = *std::min_element(
      fits.begin(), fits.end(), [&](const Fit& a, const Fit& b) { return cost(a) < cost(b); });
  const Distances distances = distances_of(catalogue, best, visible, allowed);
  Verdict verdict = {&best, nullptr, distances.worse(), Reason::none};
  if (!(verdict.distance <= 1)) {
    verdict.refusal = distances.detail <= 1 ? Reason::colour : Reason::detail;
  }
  constexpr float kLeastMargin = 0.004F, kMargin = 0.3F; // of misfit, and as a share of the best
  // The share of the best support within which another is a rival. A view that shows its angle
  // faintly may have its one telling mark hidden, so this grows with each degree of its sigma.
  constexpr float kSupportMargin = 0.08F, kMostSupportMargin = 0.3F;
  const float margin = std::min(kSupportMargin * (1 + best.sigma), kMostSupportMargin);
  float limit = cost(best) + (visible < kMostlyHidden ? margin * best.support
                                                      : kLeastMargin + kMargin * best.misfit);
  for (const Fit& other : fits) {
    if (cost(other) < limit && !clearly_worse(other, best) &&
        distinct(catalogue, best.pose, other.pose)) {
      verdict.rival = &other;
      limit = cost(other);
    }
  }
  return verdict;
}

} // namespace eigenpose::detail
