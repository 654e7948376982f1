#include "manifolds.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "lanes.hpp"

namespace eigenpose::detail {

namespace {

// Within a band of kMaxLanes rows, tiles of lanes x lanes go down each column of tiles in turn,
// from the diagonal or the top of the band.
Index tile_offset(Index lanes, Index band, Index top, Index left) {
  const Index skipped = std::max(left - band, Index{0}); // rows above the diagonal
  return left * kMaxLanes - skipped * (skipped - lanes) / 2 + (top - band - skipped) * lanes;
}

} // namespace

// The score over one interval, as a polynomial in u from -0.5 to 0.5.
class Manifolds::Segment {
public:
  Segment(const Sextic& distance, const std::array<float, 4>& log_determinants)
      : distance_(distance), score_(distance) {
    const float outer = log_determinants[3] + log_determinants[0];
    const float inner = log_determinants[2] + log_determinants[1];
    const float far = log_determinants[3] - log_determinants[0];
    const float near = log_determinants[2] - log_determinants[1];
    score_.coefficient[0] += (9 * inner - outer) * (1.0F / 16);
    score_.coefficient[1] += (27 * near - far) * (1.0F / 24);
    score_.coefficient[2] += (outer - inner) * 0.25F;
    score_.coefficient[3] += (far - 3 * near) * (1.0F / 6);
  }

  [[nodiscard]] float distance2(float u) const { return std::max(value(distance_, u), 0.0F); }
  [[nodiscard]] float score(float u) const { return value(score_, u); }
  [[nodiscard]] float speed2() const { return std::max(distance_.speed2, 1e-12F); }

  // Neighbouring intervals agree on this at their knot, so sigma does not jump there.
  [[nodiscard]] float speed(float u) const {
    const float* ends = distance_.knot_speed2;
    return std::sqrt(std::max((0.5F - u) * ends[0] + (0.5F + u) * ends[1], 1e-12F));
  }

  [[nodiscard]] float slope(float u) const {
    const float* c = score_.coefficient;
    const float u2 = u * u;
    return (c[1] + 2 * c[2] * u) +
           u2 * ((3 * c[3] + 4 * c[4] * u) + u2 * (5 * c[5] + 6 * c[6] * u));
  }

  // Newton's method from the middle. The floor on the curvature keeps each step going downhill.
  [[nodiscard]] float minimum() const {
    const float* c = score_.coefficient;
    const float floor = 0.5F * speed2();
    float u = std::clamp(-c[1] / std::max(2 * c[2], floor), -0.5F, 0.5F);
    for (int step = 0; step < 2; ++step) {
      const float u2 = u * u;
      const float bend =
          (2 * c[2] + 6 * c[3] * u) + u2 * ((12 * c[4] + 20 * c[5] * u) + 30 * c[6] * u2);
      u = std::clamp(u - slope(u) / std::max(bend, floor), -0.5F, 0.5F);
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
  static float value(const Sextic& polynomial, float u) {
    const float* c = polynomial.coefficient;
    const float u2 = u * u;
    return (c[0] + c[1] * u) + u2 * ((c[2] + c[3] * u) + u2 * ((c[4] + c[5] * u) + c[6] * u2));
  }

  Sextic distance_, score_;
};

Manifolds::Manifolds(const Kernels& kernels, const Catalogue& catalogue, int components)
    : kernels_(&kernels), catalogue_(&catalogue), components_(components),
      size_(round_up(components, kMaxLanes)),
      factor_entries_(Index{size_} * (size_ + kernels.lanes) / 2),
      record_entries_(factor_entries_ + 4 * Index{size_}),
      records_(catalogue.knots * record_entries_), knots_(catalogue.knots) {}

void Manifolds::set(const Object& object, const StoredGaussians& knots) {
  const Index lanes = kernels_->lanes;
  std::vector<std::int16_t> entries(size_);
  std::vector<float> affine(2 * Index{size_});
  for (Index which = 0; which < object.knots; ++which) {
    std::int16_t* record = &records_[(object.first_knot + which) * record_entries_];
    const float* mean = knots.mean(which);
    const float* beside = knots.mean(which + 1 < object.knots ? which + 1 : which - 1);
    double log_determinant = 0;
    double step2 = 0;
    for (Index row = 0; row < components_; ++row) {
      const Index lane = row % lanes;
      const Index top = row - lane;
      const Index band = row - row % kMaxLanes;
      std::int16_t* tiles = record + 4 * Index{size_} + band * (band + lanes) / 2;
      knots.copy_row(which, row, entries.data());
      double bias = 0;
      double bias_beside = 0;
      for (Index column = 0; column <= row; ++column) {
        tiles[tile_offset(lanes, band, top, column - column % lanes) +
              column % lanes / 2 * 2 * lanes + 2 * lane + column % 2] = entries[column];
        bias += entries[column] * double{mean[column]};
        bias_beside += entries[column] * double{beside[column]};
      }
      const double gain = knots.gains(which)[row];
      affine[2 * top + lane] = static_cast<float>(gain / kUnit);
      affine[2 * top + lanes + lane] = static_cast<float>(gain * bias);
      log_determinant -= 2 * std::log(gain * entries[row]);
      step2 += std::pow(gain * (bias_beside - bias), 2);
    }
    std::memcpy(record, affine.data(), affine.size() * sizeof(float));
    knots_[object.first_knot + which] = {static_cast<float>(log_determinant),
                                         static_cast<float>(4 * step2)};
  }
}

float Manifolds::whiten(Index knot, const Probe& probe, float limit, float* z) const {
  const std::int16_t* record = &records_[knot * record_entries_];
  return kernels_->whiten(record + 4 * Index{size_}, reinterpret_cast<const float*>(record), size_,
                          probe.point, limit, z);
}

float Manifolds::score(Index knot, Probe& probe, float limit) const {
  const float offset = knots_[knot].log_determinant;
  --probe.budget;
  return whiten(knot, probe, limit - offset, probe.residuals) + offset;
}

// Four neighbours land in four different slots, so a step along the curve costs one knot.
void Manifolds::visit(const Curve& curve, int position, Probe& probe) const {
  --probe.budget;
  whiten(curve.first + curve.wrap(position), probe, kNever,
         probe.residuals + Index{(position + kMaxKnots * 2) % 4} * size_);
}

Manifolds::Segment Manifolds::segment(const Curve& curve, int interval, const Probe& probe) const {
  std::array<const float*, 4> residuals{};
  std::array<float, 4> log_determinants{};
  for (int i = 0; i < 4; ++i) {
    const int position = interval - 1 + i;
    residuals[i] = probe.residuals + Index{(position + kMaxKnots * 2) % 4} * size_;
    log_determinants[i] = knots_[curve.first + curve.wrap(position)].log_determinant;
  }
  return {kernels_->sextic(residuals.data(), size_), log_determinants};
}

Match Manifolds::match(int curve, int interval, const Segment& segment, float u) const {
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

Match Manifolds::descend(int curve, int interval, Probe& probe) const {
  const Curve& along = catalogue_->curves[curve];
  for (int position = interval - 1; position <= interval + 2; ++position) {
    visit(along, position, probe);
  }
  Match best{};
  for (int heading = 0, steps = 0;; ++steps) {
    const Segment here = segment(along, interval, probe);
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
      return best;
    }
    heading = downhill;
    interval = next;
    visit(along, heading > 0 ? interval + 2 : interval - 1, probe);
  }
}

Match Manifolds::evaluate(int curve, double position, Probe& probe) const {
  const Curve& along = catalogue_->curves[curve];
  const int interval = along.interval_at(position);
  for (int knot = interval - 1; knot <= interval + 2; ++knot) {
    visit(along, knot, probe);
  }
  const float u = std::clamp(static_cast<float>(position - interval) - 0.5F, -0.5F, 0.5F);
  return match(curve, interval, segment(along, interval, probe), u);
}

} // namespace eigenpose::detail
