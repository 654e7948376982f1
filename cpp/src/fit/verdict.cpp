#include "fit/verdict.hpp"

#include "model/poses.hpp"

namespace eigenpose::detail {
namespace {

constexpr float kStrictness = 1;

struct Distances {
  float detail, chroma;

  [[nodiscard]] float worse() const { return std::max(detail, chroma); }
};

// Choosing which part must agree flatters any view, so that part must agree the better.
Distances distances_of(const Catalogue& catalogue, const Fit& fit, float visible) {
  const Calibration& limits = catalogue.objects[fit.pose.object].calibration;
  const float whole = fit.misfit / limits.detail;
  const float part = fit.visible_misfit / (limits.detail * std::pow(visible, kStrictness));
  const float chroma = whole <= 1 || visible > 0.75F ? fit.chroma / limits.chroma : 0;
  return {std::sqrt(std::min(whole, part)), std::sqrt(chroma)};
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
    return fit.misfit + (distances_of(catalogue, fit, visible).chroma > 1 ? 1.0F : 0.0F);
  };
  const Fit& best = *std::min_element(
      fits.begin(), fits.end(), [&](const Fit& a, const Fit& b) { return cost(a) < cost(b); });
  const Distances distances = distances_of(catalogue, best, visible);
  Verdict verdict = {&best, nullptr, distances.worse(), Reason::none};
  if (!(verdict.distance <= 1)) {
    verdict.refusal = distances.detail <= 1 ? Reason::colour : Reason::detail;
  }
  // What is hidden counts against every view alike, so it widens the margin only a little.
  float limit = cost(best) + 0.004F + 0.25F * best.visible_misfit + 0.05F * best.misfit;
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
