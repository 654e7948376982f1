#include "search/manifolds.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "search/lanes.hpp"

namespace eigenpose::detail {

// The score over one interval, as a polynomial in u from -0.5 to 0.5.
class Manifolds::Segment {
public:
  Segment(const Kernels& kernels, const float* const* residuals, int size,
          const std::array<float, 4>& log_determinants)
      : distance_(kernels.sextic(residuals, size)) {
    const float outer = log_determinants[3] + log_determinants[0];
    const float inner = log_determinants[2] + log_determinants[1];
    const float far = log_determinants[3] - log_determinants[0];
    const float near = log_determinants[2] - log_determinants[1];
    score_[0] = distance_.coefficient[0] + (9 * inner - outer) * (1.0F / 16);
    score_[1] = distance_.coefficient[1] + (27 * near - far) * (1.0F / 24);
    score_[2] = distance_.coefficient[2] + (outer - inner) * 0.25F;
    score_[3] = distance_.coefficient[3] + (far - 3 * near) * (1.0F / 6);
    std::copy(distance_.coefficient + 4, distance_.coefficient + 7, score_.begin() + 4);
  }

  [[nodiscard]] float distance2(float u) const {
    return std::max(value(distance_.coefficient, u), 0.0F);
  }
  [[nodiscard]] float score(float u) const { return value(score_.data(), u); }
  [[nodiscard]] float speed2() const { return std::max(distance_.speed2, 1e-12F); }

  // Neighbouring intervals agree on this at their knot, so sigma does not jump there.
  [[nodiscard]] float speed(float u) const {
    const float* ends = distance_.knot_speed2;
    return std::sqrt(std::max((0.5F - u) * ends[0] + (0.5F + u) * ends[1], 1e-12F));
  }

  [[nodiscard]] float slope(float u) const {
    const float* c = score_.data();
    const float u2 = u * u;
    return (c[1] + 2 * c[2] * u) +
           u2 * ((3 * c[3] + 4 * c[4] * u) + u2 * (5 * c[5] + 6 * c[6] * u));
  }

  // Newton's method from the middle. The floor on the curvature keeps each step going downhill.
  [[nodiscard]] float minimum() const {
    const float* c = score_.data();
    const float floor = 0.5F * speed2();
    float u = inside(-c[1] / std::max(2 * c[2], floor));
    if (std::abs(u) == 0.5F && slope(u) * u < 0) {
      return u;
    }
    for (int step = 0; step < 2; ++step) {
      const float u2 = u * u;
      const float bend =
          (2 * c[2] + 6 * c[3] * u) + u2 * ((12 * c[4] + 20 * c[5] * u) + 30 * c[6] * u2);
      u = inside(u - slope(u) / std::max(bend, floor));
    }
    return u;
  }

  // Which way a lower score lies, if any: past an end of the interval, or at an outer knot.
  [[nodiscard]] int downhill(float u) const {
    // The cubics meet at a slight angle, so a minimum beside a knot may have a lower twin across
    // it.
    if (std::abs(u) >= 0.47F) {
      return u > 0 ? 1 : -1;
    }
    const float least = score(u);
    return static_cast<int>(score(1.5F) < least) - static_cast<int>(score(-1.5F) < least);
  }

private:
  static float inside(float u) { return std::min(std::max(u, -0.5F), 0.5F); }

  static float value(const float* c, float u) {
    const float u2 = u * u;
    return (c[0] + c[1] * u) + u2 * ((c[2] + c[3] * u) + u2 * ((c[4] + c[5] * u) + c[6] * u2));
  }

  Sextic distance_;
  std::array<float, 7> score_{};
};

Manifolds::Manifolds(const Kernels& kernels, const Catalogue& catalogue,
                     const std::vector<StoredGaussians>& objects)
    : kernels_(&kernels), catalogue_(&catalogue),
      components_(static_cast<int>(objects.front().size())),
      size_(round_up(components_, kMaxLanes)), records_(kernels, objects) {
  for (const StoredGaussians& knots : objects) {
    for (Index which = 0; which < knots.count(); ++which) {
      knots_.push_back(knot_of(knots, which));
    }
  }
}

Manifolds::Knot Manifolds::knot_of(const StoredGaussians& knots, Index which) {
  std::vector<std::int16_t> entries(knots.size());
  const float* mean = knots.mean(which);
  const float* beside = knots.mean(which + 1 < knots.count() ? which + 1 : which - 1);
  double log_determinant = 0;
  double step2 = 0;
  for (Index row = 0; row < knots.size(); ++row) {
    knots.copy_row(which, row, entries.data());
    double step = 0;
    for (Index column = 0; column <= row; ++column) {
      step += entries[column] * (double{beside[column]} - mean[column]);
    }
    const double gain = knots.gains(which)[row];
    log_determinant -= 2 * std::log(gain * entries[row]);
    step2 += gain * step * gain * step;
  }
  return {static_cast<float>(log_determinant), static_cast<float>(4 * step2)};
}

float Manifolds::score(int object, Index knot, Probe& probe, float limit) const {
  const Records::Run& run = records_.run(object);
  const float offset = knots_[knot].log_determinant;
  --probe.budget;
  return offset + run.whiten.one(records_.at(run, knot), size_, probe.point, limit - offset,
                                 probe.residuals);
}

void Manifolds::follow(int object, Index knot, ReadAhead& ahead) const {
  constexpr Index kLead = 12; // records
  const Records::Run& run = records_.run(object);
  detail::follow(ahead, records_.at(run, knot), kLead * run.entries * sizeof(std::int16_t));
}

// Four neighbours land in four different slots, so a step along the curve costs one knot.
float* Manifolds::residuals(int position, const Probe& probe) const {
  return probe.residuals + Index{static_cast<unsigned>(position) % 4} * size_;
}

void Manifolds::visit(const Curve& curve, int position, Probe& probe) const {
  --probe.budget;
  const Records::Run& run = records_.run(curve.object);
  run.whiten.one(records_.at(run, curve.first + curve.wrap(position)), size_, probe.point, kNever,
                 residuals(position, probe));
}

void Manifolds::visit_around(const Curve& curve, int interval, Probe& probe) const {
  const Records::Run& run = records_.run(curve.object);
  std::array<const std::int16_t*, 4> records{};
  std::array<float*, 4> slots{};
  for (int i = 0; i < 4; ++i) {
    records[i] = records_.at(run, curve.first + curve.wrap(interval - 1 + i));
    slots[i] = residuals(interval - 1 + i, probe);
  }
  probe.budget -= 4;
  run.whiten.four(records.data(), size_, probe.point, slots.data(), probe.ahead);
}

inline Manifolds::Segment Manifolds::segment(const Curve& curve, int interval,
                                             const Probe& probe) const {
  std::array<const float*, 4> slots{};
  std::array<float, 4> log_determinants{};
  for (int i = 0; i < 4; ++i) {
    const int position = interval - 1 + i;
    slots[i] = residuals(position, probe);
    log_determinants[i] = knots_[curve.first + curve.wrap(position)].log_determinant;
  }
  return {*kernels_, slots.data(), size_, log_determinants};
}

inline Match Manifolds::match(int curve, int interval, const Segment& segment, float u) const {
  const Curve& along = catalogue_->curves[curve];
  const float distance2 = segment.distance2(u);
  return {along.object,
          curve,
          static_cast<float>(along.wrap(interval)) + 0.5F + u,
          segment.score(u),
          distance2,
          distance2 / static_cast<float>(components_),
          static_cast<float>(along.step) / segment.speed(u),
          0};
}

void Manifolds::descend(int curve, int interval, Probe& probe, Match& best) const {
  const Curve& along = catalogue_->curves[curve];
  visit_around(along, interval, probe);
  for (int heading = 0, steps = 0;; ++steps) {
    advance(probe.ahead);
    const Segment here = segment(along, interval, probe);
    advance(probe.ahead);
    const float u = here.minimum();
    const int downhill = here.downhill(u);
    const int next = interval + downhill;
    const bool at_end =
        !along.closed && (next < along.first_interval() || next > along.last_interval());
    if (steps == 0 || here.score(u) < best.score) {
      best = match(curve, interval, here, u);
      if (at_end) {
        best.overshoot =
            std::abs(here.slope(u)) / (2 * here.speed2()) * static_cast<float>(along.step);
      }
    }
    if (downhill == 0 || downhill == -heading || at_end || probe.budget <= 0 ||
        steps >= along.knots / 2) {
      return;
    }
    heading = downhill;
    interval = next;
    visit(along, heading > 0 ? interval + 2 : interval - 1, probe);
  }
}

Match Manifolds::evaluate(int curve, double position, Probe& probe) const {
  const Curve& along = catalogue_->curves[curve];
  const int interval = along.interval_at(position);
  visit_around(along, interval, probe);
  const float u = std::clamp(static_cast<float>(position - interval) - 0.5F, -0.5F, 0.5F);
  return match(curve, interval, segment(along, interval, probe), u);
}

} // namespace eigenpose::detail
