#include "catalogue.hpp"

#include <algorithm>
#include <cmath>

namespace eigenpose::detail {
namespace {

constexpr std::size_t kMaxLabelBytes = 4096;
constexpr float kMaxDegrees = 1e6F;

Calibration read_calibration(const Group& group, std::string_view tag) {
  const std::vector<float> values = group.floats(tag, 3, 1e9F);
  require(values[0] > 1e-9F && values[1] >= 0 && values[2] >= 0, "a threshold is not positive");
  return {values[0], values[1], values[2]};
}

} // namespace

int Curve::interval_at(double position) const {
  if (closed) {
    return wrap(static_cast<int>(position + knots) - knots);
  }
  return std::clamp(static_cast<int>(position), first_interval(), last_interval());
}

void Catalogue::add(const Group& group, bool occlusion) {
  const Section& name = group.get("NAME", Element::u8);
  require(name.count <= kMaxLabelBytes, "a label is longer than 4,096 bytes");
  const std::vector<float> pose = group.floats("POSE", 2, kMaxDegrees);
  require(pose[0] >= 0.1F && pose[0] <= 360, "a period is out of range");
  const std::size_t count = group.get("CURV", Element::f32).count / 4;
  require(count >= 1 && count <= kMaxCurves, "an object has no curves, or too many");

  Object object = {std::string(name.data, name.data + name.count),
                   pose[0],
                   pose[1],
                   read_calibration(group, "LIMS"),
                   occlusion ? read_calibration(group, "HLIM") : Calibration{},
                   static_cast<int>(curves.size()),
                   static_cast<int>(count),
                   knots,
                   0};
  const std::vector<float> rows = group.floats("CURV", 4 * count, kMaxDegrees);
  for (std::size_t at = 0; at < rows.size(); at += 4) {
    const Curve curve = {static_cast<int>(objects.size()),
                         knots,
                         static_cast<int>(rows[at + 2]),
                         rows[at + 3] != 0,
                         rows[at],
                         rows[at + 1]};
    require(curve.knots >= 4 && curve.step > 1e-6 && curve.step <= 360, "a curve is malformed");
    curves.push_back(curve);
    knots += curve.knots;
    object.knots += curve.knots;
    require(object.knots <= kMaxKnots, "an object has more than 128 knots");
  }
  objects.push_back(std::move(object));
}

std::vector<Arc> cut_into_arcs(const Catalogue& catalogue, const Object& object, int most) {
  for (int length = 1;; ++length) {
    std::vector<Arc> arcs;
    for (int index = object.first_curve; index < object.first_curve + object.curves; ++index) {
      const Curve& curve = catalogue.curves[index];
      for (int first = curve.first_interval(); first <= curve.last_interval(); first += length) {
        arcs.push_back({index, first, std::min(length, curve.last_interval() + 1 - first)});
      }
    }
    if (static_cast<int>(arcs.size()) <= most) {
      return arcs;
    }
  }
}

std::vector<int> knots_of(const Catalogue& catalogue, const Arc& arc) {
  const Curve& curve = catalogue.curves[arc.curve];
  std::vector<int> knots;
  for (int position = arc.first; position <= arc.first + arc.intervals; ++position) {
    knots.push_back(curve.first + curve.wrap(position) -
                    catalogue.objects[curve.object].first_knot);
  }
  return knots;
}

} // namespace eigenpose::detail
