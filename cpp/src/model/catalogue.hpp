// The objects of a model, and where along their curves the knots lie.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "model/file.hpp"

namespace eigenpose::detail {

constexpr int kMaxKnots = 128; // of one object
constexpr int kMaxCurves = 8;  // of one object

// Evenly spaced knots. A position on the curve is counted in knots from the first. An open curve
// has one knot beyond each end of what was learned, so that every interval has four around it.
struct Curve {
  int object;
  int first; // the first knot, among all of the model's
  int knots;
  bool closed;
  double start, step; // degrees

  // Interval i runs from knot i to knot i + 1.
  [[nodiscard]] int first_interval() const { return closed ? 0 : 1; }
  [[nodiscard]] int last_interval() const { return closed ? knots - 1 : knots - 3; }

  // The knot at a position, which on a closed curve may be up to one turn outside.
  [[nodiscard]] int wrap(int position) const {
    return position + (position < 0 ? knots : 0) - (position >= knots ? knots : 0);
  }

  [[nodiscard]] int interval_at(double position) const {
    return closed ? wrap(static_cast<int>(position + knots) - knots)
                  : std::clamp(static_cast<int>(position), first_interval(), last_interval());
  }

  [[nodiscard]] int nearest_knot(double position) const {
    return closed ? interval_at(position + 0.5)
                  : std::clamp(static_cast<int>(std::lround(position)), 1, knots - 2);
  }
};

// What turns raw scores into a result. Training sets these from held-out photos.
struct Calibration {
  float limit;       // the misfit at which `distance` is 1
  float sigma_scale; // from the curvature's standard error to the real one
  float sigma_floor; // degrees, added in quadrature
};

struct Object {
  std::string label;
  double period;
  double lowest; // angles are reported in [lowest, lowest + period)
  Calibration plain, hidden;
  int first_curve, curves;
  int first_knot, knots;
};

struct Catalogue {
  std::vector<Object> objects;
  std::vector<Curve> curves;
  int knots = 0;

  void add(const Group& group, bool occlusion);
};

// A stretch of a curve that the shortlists treat as one Gaussian.
struct Arc {
  int curve;
  int first, intervals;
};

// Cuts an object's curves into at most `most` arcs, which is at least kMaxCurves.
std::vector<Arc> cut_into_arcs(const Catalogue& catalogue, const Object& object, int most);

// An arc's knots, from end to end, counted from its object's first.
std::vector<int> knots_of(const Catalogue& catalogue, const Arc& arc);

} // namespace eigenpose::detail
