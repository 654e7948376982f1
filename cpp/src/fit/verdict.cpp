#include "fit/verdict.hpp"

#include "model/poses.hpp"

namespace eigenpose::detail {
namespace {

struct Distances {
  float detail, chroma;

  [[nodiscard]] float worse() const { return std::max(detail, chroma); }
};

// A view passes whole, or by the share of it that agrees closely.
Distances distances_of(const Catalogue& catalogue, const Fit& fit, float visible) {
  const Calibration& limits = catalogue.objects[fit.pose.object].calibration;
  const float whole = fit.misfit / limits.detail;
  const float part = visible / (fit.support + 1e-6F);
  const float chroma = whole <= 1 || visible > 0.5F ? fit.chroma / limits.chroma : 0;
  return {std::min(std::sqrt(whole), part), std::sqrt(chroma)};
}

// Faint shading tells two views of one object apart where their gradients' directions do not.
bool clearly_worse(const Fit& fit, const Fit& best) {
  constexpr float kNoisier = 1.3F;
  return fit.pose.object == best.pose.object && fit.noise > kNoisier * best.noise &&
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

Verdict weigh(const Catalogue& catalogue, Fits& fits, float visible) {
  // A view whose colours are wrong is no better for fitting in grey.
  const auto cost = [&](const Fit& fit) {
    return (visible < 0.5F ? 1 - fit.support : fit.misfit) +
           (distances_of(catalogue, fit, visible).chroma > 1 ? 1.0F : 0.0F);
  };
  const Fit& best = *std::min_element(
      fits.begin(), fits.end(), [&](const Fit& a, const Fit& b) { return cost(a) < cost(b); });
  const Distances distances = distances_of(catalogue, best, visible);
  Verdict verdict = {&best, nullptr, distances.worse(), Reason::none};
  if (!(verdict.distance <= 1)) {
    verdict.refusal = distances.detail <= 1 ? Reason::colour : Reason::detail;
  }
  constexpr float kSupportMargin = 0.08F, kLeastMargin = 0.004F, kMargin = 0.3F;
  float limit = cost(best) + (visible < 0.5F ? kSupportMargin * best.support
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
