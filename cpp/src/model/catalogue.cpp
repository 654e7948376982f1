#include "model/catalogue.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace eigenpose::detail {
namespace {

constexpr std::size_t kMaxLabelBytes = 4096;
constexpr float kMaxDegrees = 1e6F;

// UTF-8 without a null, since C programs get labels as null-terminated text.
bool is_text(const std::uint8_t* at, const std::uint8_t* end) {
  constexpr std::array<unsigned, 4> kLeast = {1, 0x80, 0x800, 0x10000}; // by continuation bytes
  while (at < end) {
    const unsigned lead = *at++;
    const int more = int{lead >= 0xC0} + int{lead >= 0xE0} + int{lead >= 0xF0};
    if ((lead & 0xC0U) == 0x80 || end - at < more) {
      return false;
    }
    unsigned point = lead & (0x7FU >> static_cast<unsigned>(more));
    for (int i = 0; i < more; ++i, ++at) {
      if ((*at & 0xC0U) != 0x80) {
        return false;
      }
      point = point << 6U | (*at & 0x3FU);
    }
    if (point < kLeast[more] || point > 0x10FFFF || (point >= 0xD800 && point < 0xE000)) {
      return false;
    }
  }
  return true;
}

Calibration read_calibration(const Group& group, std::string_view tag) {
  const std::vector<float> values = group.floats(tag, 3, 1e9F);
  require(values[0] > 1e-9F && values[1] >= 0 && values[2] >= 0, "a threshold is not positive");
  return {values[0], values[1], values[2]};
}

} // namespace

void Catalogue::add(const Group& group, bool occlusion) {
  const Section& name = group.get("NAME", Element::u8);
  require(name.count <= kMaxLabelBytes, "a label is longer than 4,096 bytes");
  require(is_text(name.data, name.data + name.count), "a label is not UTF-8, or holds a null");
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
