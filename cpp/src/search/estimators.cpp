#include "search/estimators.hpp"

namespace eigenpose::detail {
namespace {

// In knots: how far a start's own estimate may move it, and how far it may walk from there.
constexpr float kLeap = 3;
constexpr int kWalk = 2;

using Four = std::array<float, 4>; // at the knots around an interval

// Knots repeat past each end of a line, so that those around any interval lie side by side.
constexpr int margin_of(int axes) { return kRowsAtOnce / axes / 2 - 1; }
int line_length(const Sheet& sheet, int axes) {
  return axes * (sheet.axes[0].knots + 2 * margin_of(axes) + 1);
}

// Where the cubic through four estimates crosses zero between the inner two.
EIGENPOSE_HOT float crossing(const Four& e) {
  const float fall = e[1] - e[2];
  if (!(fall > 1e-6F)) {
    return 0.5F;
  }
  // The cubic is the chord plus t (t - 1) (a + b t). Newton's method starts at the chord's zero.
  const float b = (e[3] - e[0]) * (1.0F / 6) + fall * 0.5F;
  const float a = (e[0] + e[2]) * 0.5F - e[1] + b;
  float t = e[1] / fall;
  for (int step = 0; step < 2; ++step) {
    const float bow = t * (t - 1);
    const float descent = fall - (2 * t - 1) * (a + b * t) - bow * b;
    const float value = e[1] - fall * t + bow * (a + b * t);
    t = std::min(std::max(t + value / std::max(descent, fall / 2), 0.0F), 1.0F);
  }
  return t;
}

// A point's estimates along a curve, worked out for a stretch of knots at a time.
class CurveEstimates {
public:
  CurveEstimates(const Rows& rows, Index first, const std::int16_t* y)
      : rows_(&rows), first_(first), y_(y) {}

  Position leap(const Sheet& sheet, const Position& at) {
    const int interval = sheet.axes[0].interval_at(at[0]);
    load(interval);
    return {(values_[kMargin] + values_[kMargin + 1]) / 2 + static_cast<float>(interval) + 0.5F -
                at[0],
            0};
  }

  Four around(const Sheet& /*sheet*/, const Position& /*at*/, int /*axis*/, int interval) {
    if (std::abs(interval - middle_) >= kMargin) {
      load(interval);
    }
    const float* const e = &values_[interval - middle_ + kMargin - 1];
    return {e[0], e[1], e[2], e[3]};
  }

private:
  static constexpr int kMargin = margin_of(1);

  void load(int interval) {
    middle_ = interval;
    rows_->apply(first_ + interval - kMargin, kRowsAtOnce, y_, values_);
  }

  const Rows* rows_;
  Index first_;
  const std::int16_t* y_;
  int middle_ = 0;
  Rows::Values values_; // NOLINT(*-member-init): leap writes them
};

// The same on a surface, for the knots around one cell. Each axis's are blended along the other.
class SurfaceEstimates {
public:
  SurfaceEstimates(const Rows& rows, Index first, const std::int16_t* y)
      : rows_(&rows), first_(first), y_(y) {}

  Position leap(const Sheet& sheet, const Position& at) {
    const int interval = sheet.axes[0].interval_at(at[0]);
    const auto line = static_cast<int>(std::lrint(at[1]));
    load(sheet, interval, line, lines_[0]);
    const Rows::Values& e = lines_[0];
    return {(e[2] + e[4]) / 2 + static_cast<float>(interval) + 0.5F - at[0],
            (e[3] + e[5]) / 2 + static_cast<float>(line) - at[1]};
  }

  Four around(const Sheet& sheet, const Position& at, int axis, int interval) {
    std::array<int, 2> cell = {sheet.axes[0].interval_at(at[0]), sheet.axes[1].interval_at(at[1])};
    cell[axis] = interval;
    for (int line = 0; line < 4 && (cell[0] != cell_[0] || cell[1] != cell_[1]); ++line) {
      load(sheet, cell[0], cell[1] - 1 + line, lines_[line]);
    }
    cell_ = cell;
    const Four weights = cubic_weights(at[1 - axis] - static_cast<float>(cell[1 - axis]));
    Four e{};
    for (Index i = 0; i < 4; ++i) {
      for (Index j = 0; j < 4; ++j) {
        e[i] += weights[j] * (axis == 0 ? lines_[j][2 * i] : lines_[i][2 * j + 1]);
      }
    }
    return e;
  }

private:
  void load(const Sheet& sheet, Index interval, Index line, Rows::Values& out) const {
    rows_->apply(first_ + line * line_length(sheet, 2) + 2 * (interval - 1), kRowsAtOnce, y_, out);
  }

  const Rows* rows_;
  Index first_;
  const std::int16_t* y_;
  std::array<int, 2> cell_ = {-1, -1};
  std::array<Rows::Values, 4> lines_; // NOLINT(*-member-init): written with the cell
};

template <int Axis, class Estimates>
Settled walk(const Sheet& sheet, Position& at, Estimates& estimates) {
  const KnotAxis& along = sheet.axes[Axis];
  int interval = along.interval_at(at[Axis]);
  for (int steps = 0;; ++steps) {
    const Four e = estimates.around(sheet, at, Axis, interval);
    if (e[1] >= 0 && e[2] <= 0) {
      at[Axis] = static_cast<float>(interval) + crossing(e);
      return {0, true};
    }
    const int towards = e[1] + e[2] > 0 ? 1 : -1;
    const int next = interval + towards;
    const bool at_end = !along.closed && (next < along.low() || next >= along.high());
    if (at_end || steps == kWalk) {
      at[Axis] = static_cast<float>(std::max(interval, next));
      const float past = std::abs(e[towards > 0 ? 2 : 1]) * static_cast<float>(along.step);
      return {at_end ? past : 0, at_end};
    }
    interval = along.wrap(next);
  }
}

float leapt(const KnotAxis& axis, float from, float by) {
  return axis.inside(from + std::min(kLeap, std::max(-kLeap, by)));
}

Settled settle_on_surface(const Sheet& sheet, Position& at, SurfaceEstimates estimates) {
  const Position by = estimates.leap(sheet, at);
  at = {leapt(sheet.axes[0], at[0], by[0]), leapt(sheet.axes[1], at[1], by[1])};
  // Each estimator discounts the other axis, so they disturb each other little.
  constexpr float kStill = 0.02F; // knots
  Settled turn = walk<0>(sheet, at, estimates);
  Settled tilt = turn;
  for (int round = 0; round < 3; ++round) {
    const float before = at[1];
    tilt = walk<1>(sheet, at, estimates);
    if (std::abs(at[1] - before) < kStill) {
      break;
    }
    turn = walk<0>(sheet, at, estimates);
  }
  return {std::max(turn.overshoot, tilt.overshoot), turn.crossed && tilt.crossed};
}

} // namespace

Estimators::Estimators(const Kernels& kernels, const Catalogue& catalogue,
                       const std::vector<Manifold>& manifolds, int components)
    : rows_(kernels, components, kUnit) {
  for (std::size_t index = 0; index < manifolds.size(); ++index) {
    const int axes = catalogue.objects[index].axes();
    const int margin = margin_of(axes);
    for (const Sheet& sheet : catalogue.objects[index].sheets) {
      firsts_.push_back(rows_.count() + Index{axes} * margin);
      for (const Index knot : sheet.knots_with_margins(margin, margin + 1)) {
        for (Index axis = 0; axis < axes; ++axis) {
          rows_.add(&manifolds[index].estimators[(knot * axes + axis) * components],
                    &manifolds[index].means[knot * components], 0);
        }
      }
    }
  }
}

EIGENPOSE_HOT Settled Estimators::settle(const Sheet& sheet, Position& at,
                                         const std::int16_t* y) const {
  if (sheet.axes[1].present()) {
    return settle_on_surface(sheet, at, {rows_, firsts_[sheet.number], y});
  }
  CurveEstimates estimates(rows_, firsts_[sheet.number], y);
  at[0] = leapt(sheet.axes[0], at[0], estimates.leap(sheet, at)[0]);
  return walk<0>(sheet, at, estimates);
}

} // namespace eigenpose::detail
