#include "search/search.hpp"

#include <numeric>
#include <utility>

#include "eigenpose/eigenpose.hpp"
#include "model/poses.hpp"

namespace eigenpose::detail {
namespace {

constexpr int kMostSettled = 12; // starts, which bounds the time of a query

constexpr std::size_t kMostCompared = 256;
constexpr int kReach = 4; // knots: how far a start may be from its pose

constexpr float kHopeless = 4;      // times an object's limit
constexpr float kSpoiled = 0.5F;    // a surprise that a clean frame stays under
constexpr float kLower = 3;         // with dense covariances, and
constexpr float kClearlyLower = 12; // a score that overrules the estimators

// In knots: a start this near a pose would only settle on it again, and one this near has.
constexpr float kSameBasin = 2.5F;
constexpr float kSamePose = 0.5F;
constexpr float kSameSlope = 5.5F; // a rough match this near a pose is only the score's ripple

bool explored(const Catalogue& catalogue, Matches& matches, const Pose& pose, float within,
              float score = kNever) {
  // The matches of one object are together, or there are few.
  Match* const first = matches.end() - std::min(matches.size(), kMostCompared);
  return std::any_of(first, matches.end(), [&](const Match& match) {
    if (match.pose.object != pose.object || match.pose.sheet != pose.sheet ||
        (match.rough && match.score > score)) {
      return false;
    }
    const KnotAxis& turn = catalogue.sheet(pose).axes[0];
    const float apart = std::abs(match.pose.at[0] - pose.at[0]);
    return (apart < within || (turn.closed && static_cast<float>(turn.knots) - apart < within)) &&
           std::abs(match.pose.at[1] - pose.at[1]) < within;
  });
}

// The lowest score along the turn near a match. A frame that is spoiled far, or in some new way,
// may throw the estimators off, and the covariances are sturdier.
Match descend(Match best, const Manifolds& manifolds, const std::int16_t* y) {
  const KnotAxis& turn = manifolds.catalogue().sheet(best.pose).axes[0];
  const auto moved = [&](float by) {
    Pose pose = best.pose;
    pose.at[0] = turn.inside(pose.at[0] + by);
    return manifolds.measure(pose, y, kNever / 2);
  };
  best = moved(std::round(best.pose.at[0]) - best.pose.at[0]); // so that the start does not matter
  Match behind = moved(-1);
  Match ahead = moved(1);
  const float way = ahead.score < behind.score ? 1 : -1;
  if (way < 0) {
    std::swap(ahead, behind);
  }
  for (int steps = 0; steps < kReach && ahead.score < best.score; ++steps) {
    behind = std::exchange(best, ahead);
    ahead = moved(way);
  }
  if (const float bend = ahead.score + behind.score - 2 * best.score;
      best.score <= ahead.score && bend > 0) {
    best = moved(way * (behind.score - ahead.score) / (2 * bend));
  }
  best.rough = true;
  return best;
}

// Returns the new match's rival limit, if there is one.
float add_match(const Pose& start, const Manifolds& manifolds, const std::int16_t* y, float limit,
                Matches& matches) {
  Pose pose = start;
  const auto [overshoot, crossed, steady] = manifolds.settle(pose, y, kReach);
  if (crossed && explored(manifolds.catalogue(), matches, pose, kSamePose)) {
    return kNever;
  }
  Match match = manifolds.measure(crossed ? pose : start, y, limit);
  match.overshoot = overshoot;
  if (!(match.score < kNever)) {
    return kNever;
  }
  // With a covariance at about every knot, the score also sees how the covariance turns.
  const Sheet& sheet = manifolds.catalogue().sheet(pose);
  const bool dense = 2 * sheet.covariances.count[0] >= sheet.axes[0].knots;
  if (!dense &&
      match.misfit > kHopeless * manifolds.catalogue().objects[pose.object].calibration.limit) {
    matches.add(match);
    return match.score; // it will be refused, so only a better one matters
  }
  if (!(crossed && steady) || (dense && overshoot == 0 && match.surprise > kSpoiled)) {
    const Match lowest = descend(match, manifolds, y);
    match =
        !crossed || lowest.score < match.score - (dense ? kLower : kClearlyLower) ? lowest : match;
    if (match.rough && explored(manifolds.catalogue(), matches, match.pose,
                                dense ? kSameBasin : kSameSlope, match.score + kClearlyLower)) {
      return kNever;
    }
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
      // Crossings come first, and rough matches only if none of them fits.
      const auto& [turn, tilt] = objects[index].sheets[sheet].axes;
      const Match* const first = matches.end();
      const auto fits = [&](const Match& match) {
        return match.misfit < objects[index].calibration.limit;
      };
      for (const bool crossings : {true, false}) {
        if (std::any_of<const Match*>(first, matches.end(), fits)) {
          break;
        }
        for (int row = tilt.low(); row <= tilt.high(); ++row) {
          for (int knot = turn.low(); knot < turn.high(); ++knot) {
            const Pose start = {index, sheet, {static_cast<float>(knot), static_cast<float>(row)}};
            Pose pose = start;
            if (manifolds.settle(pose, y, kReach).crossed == crossings) {
              add_match(start, manifolds, y, kNever / 2, matches);
            }
          }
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
