// Poses, and the evenly spaced grids over them at which a model holds things.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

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
    if (closed) {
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
  int first;                // among its object's items
  std::array<int, 2> count; // along the turn and the tilt

  [[nodiscard]] int size() const { return count[0] * count[1]; }
};

// The items around a position, with the weights that interpolate them.
template <int Most> struct Blend {
  int count;
  std::array<int, Most> item;
  std::array<float, Most> weight;

  [[nodiscard]] int heaviest() const {
    return item[std::max_element(weight.begin(), weight.begin() + count) - weight.begin()];
  }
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
  int first_knot;               // among its object's
  Lattice covariances, placements, views;

  [[nodiscard]] int knots() const { return axes[0].knots * axes[1].knots; }
  [[nodiscard]] int knot(int turn, int tilt) const {
    return first_knot + tilt * axes[0].knots + turn;
  }

  // Items of a lattice for each knot along an axis.
  [[nodiscard]] float density(const Lattice& lattice, int axis) const {
    const KnotAxis& along = axes[axis];
    return static_cast<float>(lattice.count[axis] - (along.closed ? 0 : 1)) /
           static_cast<float>(std::max(along.high() - along.low(), 1));
  }

  // Linear weights for a lattice's items; with `slope_along`, their derivatives by that axis.
  [[nodiscard]] Blend<4> blend(const Lattice& lattice, const Position& at,
                               int slope_along = -1) const {
    Blend<4> result = {1, {lattice.first}, {1}};
    for (int axis = 0, stride = 1; axis < 2; stride = lattice.count[axis++]) {
      const int count = lattice.count[axis];
      if (count == 1) {
        continue;
      }
      const float rate = density(lattice, axis);
      const float place = (at[axis] - static_cast<float>(axes[axis].low())) * rate;
      const int before = std::min(static_cast<int>(place), count - (axes[axis].closed ? 1 : 2));
      const int after = before + 1 < count ? before + 1 : 0;
      const float t = place - static_cast<float>(before);
      for (int i = 0; i < result.count; ++i) {
        result.item[result.count + i] = result.item[i] + after * stride;
        result.weight[result.count + i] = result.weight[i] * (axis == slope_along ? rate : t);
        result.item[i] += before * stride;
        result.weight[i] *= axis == slope_along ? -rate : 1 - t;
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

  // Cubic weights for the knots.
  [[nodiscard]] Blend<16> around(const Position& at) const {
    Blend<16> result; // NOLINT(*-member-init): written up to its count
    const int interval = axes[0].interval_at(at[0]);
    const std::array<float, 4> across = cubic_weights(at[0] - static_cast<float>(interval));
    const bool surface = axes[1].present();
    const int row = surface ? axes[1].interval_at(at[1]) : 1;
    const std::array<float, 4> down =
        surface ? cubic_weights(at[1] - static_cast<float>(row)) : std::array<float, 4>{1};
    result.count = surface ? 16 : 4;
    for (int i = 0; i < result.count; ++i) {
      result.item[i] = knot(axes[0].wrap(interval - 1 + i % 4), row - 1 + i / 4);
      result.weight[i] = across[i % 4] * down[i / 4];
    }
    return result;
  }
};

struct Pose {
  int object;
  int sheet; // among its object's
  Position at;
};

} // namespace eigenpose::detail
