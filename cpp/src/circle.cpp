#include "circle.hpp"

#include <algorithm>
#include <cmath>

#include "eigenpose/eigenpose.hpp"
#include "lanes.hpp"

namespace eigenpose::detail {
namespace {

constexpr double kTurn = 6.283185307179586;

struct Place {
  int curve;
  double position;  // in knots
  double overshoot; // degrees
};

// The learned point of an object's curves that is nearest to an angle.
Place place_of(const Catalogue& catalogue, const Object& object, double angle) {
  Place best = {object.first_curve, 0, kNever};
  for (int index = object.first_curve; index < object.first_curve + object.curves; ++index) {
    const Curve& curve = catalogue.curves[index];
    const double from = curve.first_interval();
    const double to = curve.last_interval() + 1;
    const double middle = (from + to) / 2;
    const double turns = (angle - curve.start - middle * curve.step) / object.period;
    const double position = middle + (turns - std::floor(turns + 0.5)) * object.period / curve.step;
    const double inside = std::clamp(position, from, to - 1e-9);
    const double overshoot = std::abs(position - inside) * curve.step;
    if (overshoot < best.overshoot) {
      best = {index, inside, overshoot};
    }
  }
  return best;
}

} // namespace

void match_circles(const Catalogue& catalogue, const Manifolds& manifolds, const float* circles,
                   Manifolds::Probe probe, int object, bool keep_all, Matches& matches) {
  const int first = std::max(object, 0);
  const int end = object == kAnyObject ? static_cast<int>(catalogue.objects.size()) : object + 1;
  float rival_limit = kNever;
  for (Index index = first; index < end; ++index) {
    const Object& entry = catalogue.objects[index];
    const double phase = std::atan2(circles[2 * index + 1], circles[2 * index]);
    const Place place = place_of(catalogue, entry, phase / kTurn * entry.period);
    if (!keep_all && !matches.empty()) {
      const Curve& curve = catalogue.curves[place.curve];
      const Index nearest = curve.first + curve.wrap(static_cast<int>(std::lround(place.position)));
      const float limit = rival_limit + manifolds.slack(nearest) / 8;
      if (manifolds.score(nearest, probe, limit) > limit) {
        continue;
      }
    }
    Match match = manifolds.evaluate(place.curve, place.position, probe);
    match.overshoot = static_cast<float>(place.overshoot);
    matches.add(match);
    rival_limit = std::min(rival_limit, match.rival_limit());
  }
}

} // namespace eigenpose::detail
