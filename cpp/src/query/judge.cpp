#include "query/judge.hpp"

#include "model/poses.hpp"

namespace eigenpose::detail {
namespace {

// A pose is too vague to act on when this many standard errors reach a different explanation.
constexpr double kVagueSigmas = 2;

// A pose is outside what was learned when it passes the edge by this many standard errors.
constexpr double kOutsideSigmas = 2.5;
constexpr double kOutsideDegrees = 0.75;
constexpr double kMostOutsideDegrees = 6;
constexpr double kEdgeCaution = 0.3; // more distance at the edge, whose views those beyond resemble
constexpr double kUsualSurprise = 0.5;

// Pade's approximation of the exponential, since a call into a cold library takes a microsecond.
float scale_of(const Displacement& by) {
  const float x = std::clamp(by.log_scale, -1.0F, 1.0F);
  return (12 + x * (x + 6)) / (12 + x * (x - 6));
}

// Where the origin lies in a photo at this angle.
Point origin_at(const Object& object, double degrees) {
  if (!object.origin_turns) {
    return object.origin;
  }
  const Drawing& drawing = object.drawing;
  const double turn = drawing.spin * degrees * kRadiansPerDegree;
  const Point arm = moved({object.origin[0] - drawing.x, object.origin[1] - drawing.y},
                          std::cos(turn), std::sin(turn));
  return {drawing.x + arm[0], drawing.y + arm[1]};
}

// Copies are rolled and scaled about the centre of the region, and then shifted.
Point displaced(const Tables& tables, const Object& object, const Point& point,
                const Displacement& by, double scale) {
  const Window& region = tables.region;
  const Point centre = {(region.left + region.right) / 2 * object.photo[0],
                        (region.top + region.bottom) / 2 * object.photo[1]};
  Point arm = {point[0] - centre[0], point[1] - centre[1]};
  if (arm[0] != 0 || arm[1] != 0) {
    arm = moved(arm, scale * std::cos(by.roll), scale * std::sin(by.roll));
  }
  return {centre[0] + arm[0] + by.x * (region.right - region.left) * object.photo[0],
          centre[1] + arm[1] + by.y * (region.bottom - region.top) * object.photo[1]};
}

} // namespace

EIGENPOSE_HOT Result judged(const Tables& tables, const Pose& pose, double sigma, double usual,
                            double distance, Reason refusal, double outside) {
  const Object& object = tables.catalogue.objects[pose.object];
  Result result = {pose.object, Status::ok, angle_of(tables.catalogue, pose), 0, distance};
  result.tilt = tilt_of(tables.catalogue, pose);
  if (distance <= 1 && outside > 0) {
    const double allowed = std::min(kOutsideDegrees + kOutsideSigmas * usual, kMostOutsideDegrees);
    result.distance = std::max(distance, outside / allowed);
    refusal = Reason::outside;
  }
  if (!(result.distance <= 1)) {
    result.status = Status::unknown;
    result.reason = refusal;
  }
  widen(result, object, sigma);
  return result;
}

EIGENPOSE_HOT void widen(Result& result, const Object& object, double degrees) {
  // An angle that is uniform over the period has the largest standard error there can be.
  result.sigma = std::min(std::sqrt(result.sigma * result.sigma + degrees * degrees),
                          object.period * 0.28867513459481287);
  if (result.status == Status::ok && kVagueSigmas * result.sigma > distinct_degrees(object)) {
    result.status = Status::ambiguous;
    result.reason = Reason::vague;
  }
}

Result refusal(Reason reason, double distance) {
  Result result;
  result.reason = reason;
  result.distance = distance;
  return result;
}

EIGENPOSE_HOT const Match* rival_of(const Catalogue& catalogue, const Match& best, Matches& matches,
                                    float extra) {
  for (const Match& other : matches) {
    if (&other != &best && other.score < best.rival_limit() + extra &&
        distinct(catalogue, best.pose, other.pose)) {
      return &other;
    }
  }
  return nullptr;
}

EIGENPOSE_HOT float edge_of(const Tables& tables, const Pose& pose) {
  constexpr float kNearEdge = 10; // degrees
  const auto& [turn, tilt] = tables.catalogue.sheet(pose).axes;
  float inside = tilt.present() ? -tables.manifolds.errors(pose).outside : kNearEdge;
  if (!turn.closed) {
    const float knots = std::min(pose.at[0] - static_cast<float>(turn.low()),
                                 static_cast<float>(turn.high()) - pose.at[0]);
    inside = std::min(inside, knots * static_cast<float>(turn.step));
  }
  return std::clamp(1 - inside / kNearEdge, 0.0F, 1.0F);
}

EIGENPOSE_HOT Result describe(const Tables& tables, const Match& match) {
  const Calibration& calibration = tables.catalogue.objects[match.pose.object].calibration;
  const KnotErrors errors = tables.manifolds.errors(match.pose);
  const double scaled = double{calibration.sigma_scale} * errors.spread;
  const double floor =
      match.rough
          ? std::max<double>(errors.floor, tables.catalogue.sheet(match.pose).axes[0].step / 2)
          : errors.floor;
  const double sigma = std::sqrt(scaled * scaled * match.surprise + floor * floor);
  return judged(tables, match.pose, sigma, std::min(sigma, scaled * std::sqrt(kUsualSurprise)),
                std::sqrt(match.misfit / calibration.limit) *
                    (1 + (calibration.clear < 1 ? kEdgeCaution * edge_of(tables, match.pose) : 0)),
                Reason::unfamiliar, match.overshoot + errors.outside);
}

Result describe(const Tables& tables, const Fit& fit, const Verdict& verdict,
                const Point& stretch) {
  const Object& object = tables.catalogue.objects[fit.pose.object];
  const Drawing& drawing = object.drawing;
  const KnotErrors errors = tables.manifolds.errors(fit.pose);
  const double sigma = std::hypot(fit.sigma, errors.floor);
  Result result = judged(tables, fit.pose, sigma, sigma, verdict.distance, verdict.refusal,
                         fit.overshoot + errors.outside);
  const auto& [x, y, scale, turn] = fit.placement;
  const double roll = object.in_plane ? 0 : turn;
  const Point origin = origin_at(object, result.angle);
  const Point arm = moved({origin[0] - drawing.x, origin[1] - drawing.y}, scale * std::cos(roll),
                          scale * std::sin(roll));
  result.x = (x + arm[0]) * stretch[0] - 0.5;
  result.y = (y + arm[1]) * stretch[1] - 0.5;
  result.scale = scale;
  result.roll = roll / kRadiansPerDegree;
  return result;
}

void contest(Result& result, const Pose& rival) {
  if (result.status == Status::ok) {
    result.status = Status::ambiguous;
    result.reason = rival.object == result.index ? Reason::symmetry : Reason::lookalike;
  }
}

EIGENPOSE_HOT bool strains(const Object& object, const Result& result, const Displacement& by) {
  // An object that shows its angle only faintly is misled by less of a misfit.
  constexpr double kMostSigmaByMisfit = 0.54; // degrees
  constexpr float kScaleShare = 0.7F; // blur passes for a change of scale, which misleads less
  const auto beyond = [&](int which, float value) {
    return object.reach[which] > 0 && std::abs(value) > object.reach[which];
  };
  return result.distance * result.distance * result.sigma > kMostSigmaByMisfit || beyond(0, by.x) ||
         beyond(1, by.y) || beyond(2, by.roll) || beyond(3, by.log_scale * kScaleShare);
}

Placement placement_of(const Tables& tables, const Pose& pose, const std::int16_t* y) {
  const Object& object = tables.catalogue.objects[pose.object];
  const Displacement by = tables.manifolds.displacement(pose, y);
  const float scale = scale_of(by);
  const Point centre = displaced(tables, object, {object.drawing.x, object.drawing.y}, by, scale);
  const double turn = object.drawing.spin * angle_of(tables.catalogue, pose) * kRadiansPerDegree;
  return {static_cast<float>(centre[0]), static_cast<float>(centre[1]), scale,
          by.roll + static_cast<float>(turn)};
}

EIGENPOSE_HOT void place(Result& result, const Tables& tables, const Displacement& by,
                         const Pixels& frame) {
  const Object& object = tables.catalogue.objects[result.index];
  const double scale = scale_of(by);
  const Point origin = displaced(tables, object, origin_at(object, result.angle), by, scale);
  const Point stretch = stretch_of(object, frame);
  const auto measured = [&](int which, double value) {
    return object.reach[which] > 0 ? value : Result::kUnmeasured;
  };
  result.x = measured(0, origin[0] * stretch[0] - 0.5);
  result.y = measured(1, origin[1] * stretch[1] - 0.5);
  result.roll = object.in_plane ? 0 : measured(2, by.roll * (1 / kRadiansPerDegree));
  result.scale = measured(3, scale);
}

Point stretch_of(const Object& object, const Pixels& frame) {
  return {frame.width / object.photo[0], frame.height / object.photo[1]};
}

} // namespace eigenpose::detail
