// Poses, and the evenly spaced grids over them at which a model holds things.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace eigenpose::detail {

constexpr double kRadiansPerDegree = 0.017453292519943295;

// Evenly spaced knots. A position is counted in knots from the first. An open axis has one knot
// beyond each end of what was learned, so that every interval has four around it. The tilt of an
// object with one angle is an axis with one knot.
struct KnotAxis {
  double start, step; // degrees
  int knots;
  bool closed;

  [[nodiscard]] bool present() const { return knots > 1; }
  [[nodiscard]] int low() const { return present() && !closed ? 1 : 0; }
  [[nodiscard]] int high() const { return closed ? knots : std::max(knots - 2, 0); }
  [[nodiscard]] double degrees(double position) const { return start + step * position; }

  // The knot at a whole position, which on a closed axis may be up to one turn outside.
  [[nodiscard]] int wrap(int position) const {
    return position + (position < 0 ? knots : 0) - (position >= knots ? knots : 0);
  }

  // The nearest position that was learned; the first for NaN.
  [[nodiscard]] float inside(float position) const {
    if (closed && !(position >= 0 && position < static_cast<float>(knots))) {
      position -= static_cast<float>(knots) * std::floor(position / static_cast<float>(knots));
    }
    return std::min(static_cast<float>(high()), std::max(static_cast<float>(low()), position));
  }

  // Interval i runs from knot i to knot i + 1. The position must be inside.
  [[nodiscard]] int interval_at(float position) const {
    return std::min(static_cast<int>(position), high() - 1);
  }
};

using Position = std::array<float, 2>; // along the turn and the tilt, in knots

// Items spread evenly over a sheet, from end to end of an open axis. The turn varies fastest.
struct Lattice {
  int first;                    // among its object's items
  std::array<int, 2> count;     // along the turn and the tilt
  std::array<float, 2> density; // items for each knot, each way

  [[nodiscard]] int size() const { return count[0] * count[1]; }
};

// The items around a position, with the weights that interpolate them.
template <int Most> struct Blend {
  int count;
  std::array<int, Most> item;
  std::array<float, Most> weight;

  [[nodiscard]] int heaviest() const { return item[0]; }
};

// The weights of the cubic through four knots, at `t` from the second towards the third.
inline std::array<float, 4> cubic_weights(float t) {
  const float outer = t * (t - 1) * (1.0F / 6);
  const float inner = (t + 1) * (t - 2) * 0.5F;
  return {outer * (2 - t), inner * (t - 1), -inner * t, outer * (t + 1)};
}

// One connected stretch of an object's poses: a curve, or with two angles a surface.
struct Sheet {
  std::array<KnotAxis, 2> axes; // turn and tilt
  int number;                   // among all the model's
  int first_knot;               // among its object's
  Lattice covariances, placements, views;

  [[nodiscard]] int knots() const { return axes[0].knots * axes[1].knots; }
  [[nodiscard]] int knot(int turn, int tilt) const {
    return first_knot + tilt * axes[0].knots + turn;
  }

  // Line by line, with some more knots before and after each: a closed axis goes round again, and
  // an open one repeats its ends.
  [[nodiscard]] std::vector<int> knots_with_margins(int before, int after) const {
    const KnotAxis& turn = axes[0];
    std::vector<int> listed;
    for (int line = 0; line < axes[1].knots; ++line) {
      for (int at = -before; at < turn.knots + after; ++at) {
        listed.push_back(
            knot(turn.closed ? turn.wrap(at) : std::clamp(at, 0, turn.knots - 1), line));
      }
    }
    return listed;
  }

  // Linear weights for a lattice's items, with the nearest first; with `slope_along`, their
  // derivatives by that axis.
  [[nodiscard]] Blend<4> blend(const Lattice& lattice, const Position& at,
                               int slope_along = -1) const {
    struct Pair {
      int near, far;
      float near_weight, far_weight;
    };
    const auto along = [&](int axis) {
      const int count = lattice.count[axis];
      const float rate = lattice.density[axis];
      const float place = (at[axis] - static_cast<float>(axes[axis].low())) * rate;
      const int last = count - (axes[axis].closed ? 1 : 2);
      const int before = std::min(static_cast<int>(place), last);
      const int after = before + 1 < count ? before + 1 : 0;
      const float t = place - static_cast<float>(before);
      // Which is nearer cannot be foreseen, so no branch depends on it.
      const int swapped = static_cast<int>(t > 0.5F);
      const float far = axis == slope_along ? rate * static_cast<float>(1 - 2 * swapped)
                                            : 0.5F - std::abs(t - 0.5F);
      return Pair{before + swapped * (after - before), after - swapped * (after - before),
                  axis == slope_along ? -far : 1 - far, far};
    };
    Blend<4> result = {1, {lattice.first}, {1}};
    if (lattice.count[0] > 1) {
      const Pair turn = along(0);
      result = {2,
                {lattice.first + turn.near, lattice.first + turn.far},
                {turn.near_weight, turn.far_weight}};
    }
    if (lattice.count[1] > 1) {
      const Pair tilt = along(1);
      for (int i = 0; i < result.count; ++i) {
        result.item[result.count + i] = result.item[i] + tilt.far * lattice.count[0];
        result.weight[result.count + i] = result.weight[i] * tilt.far_weight;
        result.item[i] += tilt.near * lattice.count[0];
        result.weight[i] *= tilt.near_weight;
      }
      result.count *= 2;
    }
    return result;
  }

  // Linear weights for the knots.
  [[nodiscard]] Blend<4> between(const Position& at) const {
    const int before = axes[0].interval_at(at[0]);
    const int after = axes[0].wrap(before + 1);
    const float t = at[0] - static_cast<float>(before);
    if (!axes[1].present()) {
      return {2, {knot(before, 0), knot(after, 0)}, {1 - t, t}};
    }
    const int row = axes[1].interval_at(at[1]);
    const float u = at[1] - static_cast<float>(row);
    return {4,
            {knot(before, row), knot(after, row), knot(before, row + 1), knot(after, row + 1)},
            {(1 - t) * (1 - u), t * (1 - u), (1 - t) * u, t * u}};
  }
};

struct Pose {
  int object;
  int sheet; // among its object's
  Position at;
};

} // namespace eigenpose::detail
