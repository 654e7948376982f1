#include "search/circle.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "eigenpose/eigenpose.hpp"
#include "search/lanes.hpp"

namespace eigenpose::detail {
namespace {

constexpr double kTurn = 6.283185307179586;
constexpr double kShortOfEnd = 1e-5; // knots; a float position stays within the last interval

// The learned point of an object's curves that is nearest to an angle, as a share of the period.
Start place_of(const Catalogue& catalogue, const Object& object, double share) {
  Start best = {object.first_curve, 0, kNever, true};
  for (int index = object.first_curve; index < object.first_curve + object.curves; ++index) {
    const Curve& curve = catalogue.curves[index];
    const double from = curve.first_interval();
    const double to = curve.last_interval() + 1;
    const double middle = (from + to) / 2;
    // The divisions need not wait for the angle.
    const double turns = share - (curve.start + middle * curve.step) / object.period;
    const double position =
        middle + (turns - std::floor(turns + 0.5)) * (object.period / curve.step);
    const double inside = std::clamp(position, from, to);
    const auto overshoot = static_cast<float>(std::abs(position - inside) * curve.step);
    if (overshoot < best.overshoot) {
      best = {index, static_cast<float>(std::min(inside, to - kShortOfEnd)), overshoot, true};
    }
  }
  return best;
}

} // namespace

int propose_by_circles(const Catalogue& catalogue, const float* circles, int parts, int object,
                       Start* starts) {
  const int first = std::max(object, 0);
  const int end = object == kAnyObject ? static_cast<int>(catalogue.objects.size()) : object + 1;
  for (Index index = first; index < end; ++index) {
    const Object& entry = catalogue.objects[index];
    const float* const cosine = circles + 2 * index * parts;
    const float* const sine = cosine + parts;
    const double phase =
        std::atan2(std::accumulate(sine, sine + parts, 0.0F), std::accumulate(cosine, sine, 0.0F));
    starts[index - first] = place_of(catalogue, entry, phase * (1 / kTurn));
  }
  starts[0].screened = false;
  return end - first;
}

} // namespace eigenpose::detail
