#include "model/poses.hpp"

#include <limits>

namespace eigenpose::detail {

EIGENPOSE_HOT double angle_of(const Catalogue& catalogue, const Pose& pose) {
  const Object& object = catalogue.objects[pose.object];
  double offset = object.sheets[pose.sheet].axes[0].degrees(pose.at[0]) - object.lowest;
  if (offset < 0 || offset >= object.period) {
    offset -= object.period * std::floor(offset / object.period);
  }
  // A float32 copy of the angle must not round up to the period either.
  return object.lowest + (offset < object.period * (1 - 1e-7) ? std::max(offset, 0.0) : 0);
}

EIGENPOSE_HOT double tilt_of(const Catalogue& catalogue, const Pose& pose) {
  const KnotAxis& axis = catalogue.sheet(pose).axes[1];
  return axis.present() ? axis.degrees(pose.at[1]) : std::numeric_limits<double>::quiet_NaN();
}

Pose pose_at(const Catalogue& catalogue, int object, double degrees, float& overshoot) {
  const Object& entry = catalogue.objects[object];
  Pose best = {object, 0, {static_cast<float>(entry.sheets[0].axes[0].low()), 0}};
  overshoot = std::numeric_limits<float>::max();
  for (int sheet = 0; sheet < static_cast<int>(entry.sheets.size()); ++sheet) {
    const KnotAxis& axis = entry.sheets[sheet].axes[0];
    const double middle = (axis.low() + axis.high()) / 2.0;
    const double turns = (degrees - axis.degrees(middle)) / entry.period;
    const double position = middle + (turns - std::floor(turns + 0.5)) * (entry.period / axis.step);
    const double inside = std::clamp<double>(position, axis.low(), axis.high());
    if (const auto past = static_cast<float>(std::abs(position - inside) * axis.step);
        past < overshoot) {
      best = {object, sheet, {static_cast<float>(inside), 0}};
      overshoot = past;
    }
  }
  return best;
}

Pose pose_of(const Catalogue& catalogue, const Result& result) {
  float overshoot = 0;
  Pose pose = pose_at(catalogue, result.index, result.angle, overshoot);
  const KnotAxis& tilt = catalogue.sheet(pose).axes[1];
  pose.at[1] = tilt.inside(static_cast<float>((result.tilt - tilt.start) / tilt.step));
  return pose;
}

EIGENPOSE_HOT double distinct_degrees(const Object& object) {
  return std::min(12.0, object.period / 4);
}

double degrees_apart(const Catalogue& catalogue, const Pose& a, const Pose& b) {
  const Object& object = catalogue.objects[a.object];
  double turn = std::abs(angle_of(catalogue, a) - angle_of(catalogue, b));
  turn = std::min(turn, object.period - turn);
  if (object.axes() == 1) {
    return turn;
  }
  const double first = tilt_of(catalogue, a) * kRadiansPerDegree;
  const double second = tilt_of(catalogue, b) * kRadiansPerDegree;
  const double cosine = std::sin(first) * std::sin(second) +
                        std::cos(first) * std::cos(second) * std::cos(turn * kRadiansPerDegree);
  return std::acos(std::clamp(cosine, -1.0, 1.0)) / kRadiansPerDegree;
}

bool distinct(const Catalogue& catalogue, const Pose& a, const Pose& b) {
  return a.object != b.object ||
         degrees_apart(catalogue, a, b) > distinct_degrees(catalogue.objects[a.object]);
}

} // namespace eigenpose::detail
