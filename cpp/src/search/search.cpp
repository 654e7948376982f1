#include "search/search.hpp"

#include <numeric>

#include "eigenpose/eigenpose.hpp"
#include "model/poses.hpp"

namespace eigenpose::detail {
namespace {

constexpr int kMostSettled = 12; // starts, which bounds the time of a query

constexpr int kReach = 4; // knots: how far a start may be from its pose

// In knots: a start this near a pose would only settle on it again, and one this near has.
constexpr float kSameBasin = 2.5F;
constexpr float kSamePose = 0.5F;

bool explored(const Catalogue& catalogue, Matches& matches, const Pose& pose, float within) {
  return std::any_of(matches.begin(), matches.end(), [&](const Match& match) {
    if (match.pose.object != pose.object || match.pose.sheet != pose.sheet) {
      return false;
    }
    const KnotAxis& turn = catalogue.sheet(pose).axes[0];
    const float apart = std::abs(match.pose.at[0] - pose.at[0]);
    return (apart < within || (turn.closed && static_cast<float>(turn.knots) - apart < within)) &&
           std::abs(match.pose.at[1] - pose.at[1]) < within;
  });
}

// The lowest score among the knots along the turn from a start. A frame that is spoiled in some
// new way may throw the estimators off, and the pooled covariances are sturdier.
Match descend(const Pose& start, const Manifolds& manifolds, const std::int16_t* y) {
  const KnotAxis& turn = manifolds.catalogue().sheet(start).axes[0];
  Match best = manifolds.measure(start, y, kNever / 2);
  for (const float way : {1.0F, -1.0F}) {
    int steps = 0;
    for (Pose next = best.pose; steps < kReach; ++steps) {
      next.at[0] = turn.inside(next.at[0] + way);
      const Match match = manifolds.measure(next, y, best.score);
      if (!(match.score < best.score)) {
        break;
      }
      best = match;
    }
    if (steps > 0) {
      break;
    }
  }
  best.rough = true;
  return best;
}

// Returns the new match's rival limit, if there is one.
float add_match(const Pose& start, const Manifolds& manifolds, const std::int16_t* y, float limit,
                Matches& matches) {
  Pose pose = start;
  const float overshoot = manifolds.settle(pose, y, kReach);
  Match match = {pose, 0, kNever, kNever, kNever};
  if (overshoot < kNever && !explored(manifolds.catalogue(), matches, pose, kSamePose)) {
    match = manifolds.measure(pose, y, limit);
    match.overshoot = overshoot;
  } else if (matches.empty()) {
    match = descend(start, manifolds, y);
  }
  if (!(match.score < kNever)) {
    return kNever;
  }
  matches.add(match);
  return match.rival_limit();
}

} // namespace

void settle_from(Starts& starts, const Manifolds& manifolds, const std::int16_t* y,
                 Matches& matches) {
  float limit = kNever / 2;
  int settled = 0;
  for (const Pose& start : starts) {
    // A surface's knots are twice as far apart.
    const float basin =
        kSameBasin / static_cast<float>(manifolds.catalogue().objects[start.object].axes());
    if (settled < kMostSettled && !explored(manifolds.catalogue(), matches, start, basin)) {
      limit = std::min(limit, add_match(start, manifolds, y, limit, matches));
      ++settled;
    }
  }
}

void search_exhaustively(const Manifolds& manifolds, const std::int16_t* y, int object,
                         Matches& matches) {
  const std::vector<Object>& objects = manifolds.catalogue().objects;
  const int end = object == kAnyObject ? static_cast<int>(objects.size()) : object + 1;
  for (int index = std::max(object, 0); index < end; ++index) {
    for (int sheet = 0; sheet < static_cast<int>(objects[index].sheets.size()); ++sheet) {
      const auto& [turn, tilt] = objects[index].sheets[sheet].axes;
      for (int row = tilt.low(); row <= tilt.high(); ++row) {
        for (int knot = turn.low(); knot < turn.high(); ++knot) {
          const Pose start = {index, sheet, {static_cast<float>(knot), static_cast<float>(row)}};
          add_match(start, manifolds, y, kNever / 2, matches);
        }
      }
    }
  }
}

void match_circles(const Manifolds& manifolds, const std::int16_t* y, const float* circles,
                   int parts, int object, bool keep_all, Matches& matches) {
  const Catalogue& catalogue = manifolds.catalogue();
  const int end = object == kAnyObject ? static_cast<int>(catalogue.objects.size()) : object + 1;
  float limit = kNever / 2;
  for (int index = std::max(object, 0); index < end; ++index) {
    const float* const cosine = circles + Index{2} * index * parts;
    const float* const sine = cosine + parts;
    const double phase =
        std::atan2(std::accumulate(sine, sine + parts, 0.0F), std::accumulate(cosine, sine, 0.0F));
    const double degrees =
        phase * (1 / (360 * kRadiansPerDegree)) * catalogue.objects[index].period;
    float overshoot = 0;
    Match match = manifolds.measure(pose_at(catalogue, index, degrees, overshoot), y, limit);
    match.overshoot = overshoot;
    if (match.score < kNever) {
      matches.add(match);
      limit = keep_all ? limit : std::min(limit, match.rival_limit());
    }
  }
}

} // namespace eigenpose::detail
