#include "search/search.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "eigenpose/eigenpose.hpp"
#include "search/lanes.hpp"

namespace eigenpose::detail {
namespace {

constexpr int kKnotBudget = 36; // knots visited, give or take one descent

// A start this close to a match, in knots, would only descend to it again.
constexpr float kSameBasin = 2;

// A start that stays where it is lies within half a knot of the nearest, not two.
constexpr float kSlackInPlace = 0.125F;

bool explored(Matches& matches, const Curve& curve, int index, float position) {
  return std::any_of(matches.begin(), matches.end(), [&](const Match& match) {
    const float apart = std::abs(match.position - position);
    return match.curve == index &&
           (apart < kSameBasin ||
            (curve.closed && static_cast<float>(curve.knots) - apart < kSameBasin));
  });
}

// Whether the knot nearest a start scores so far above `limit` that nothing around it is below.
bool ruled_out(const Start& start, float limit, float slack_share, const Manifolds& manifolds,
               Manifolds::Probe& probe) {
  if (!start.screened) {
    return false;
  }
  const Curve& curve = manifolds.catalogue().curves[start.curve];
  const Index nearest = curve.first + curve.nearest_knot(start.position);
  limit += slack_share * manifolds.slack(nearest);
  return manifolds.score(curve.object, nearest, probe, limit) > limit;
}

} // namespace

void descend_from(Starts starts, const Manifolds& manifolds, Manifolds::Probe probe,
                  Matches& matches) {
  float rival_limit = kNever;
  probe.budget = kKnotBudget;
  for (const Start& start : starts) {
    advance(probe.ahead);
    if (probe.budget <= 0) {
      break;
    }
    const Curve& curve = manifolds.catalogue().curves[start.curve];
    if (!explored(matches, curve, start.curve, start.position) &&
        !ruled_out(start, rival_limit, 1, manifolds, probe)) {
      Match& match = matches.add();
      manifolds.descend(start.curve, curve.interval_at(start.position), probe, match);
      rival_limit = std::min(rival_limit, match.rival_limit());
    }
  }
}

void evaluate_at(Starts starts, bool keep_all, const Manifolds& manifolds, Manifolds::Probe probe,
                 Matches& matches) {
  float rival_limit = kNever;
  for (const Start& start : starts) {
    if (keep_all || !ruled_out(start, rival_limit, kSlackInPlace, manifolds, probe)) {
      Match& match = matches.add();
      match = manifolds.evaluate(start.curve, start.position, probe);
      match.overshoot = start.overshoot;
      rival_limit = std::min(rival_limit, match.rival_limit());
    }
  }
}

void search_exhaustively(const Manifolds& manifolds, Manifolds::Probe probe, int object,
                         Matches& matches) {
  const Catalogue& catalogue = manifolds.catalogue();
  std::array<float, kMaxKnots> scores{};
  for (int index = 0; index < static_cast<int>(catalogue.curves.size()); ++index) {
    const Curve& curve = catalogue.curves[index];
    if (object != kAnyObject && curve.object != object) {
      continue;
    }
    probe.budget = std::numeric_limits<int>::max();
    for (int knot = 0; knot < curve.knots; ++knot) {
      scores[knot] = manifolds.score(curve.object, curve.first + knot, probe, kNever);
    }
    for (int knot = 0; knot < curve.knots; ++knot) {
      const float before = curve.closed || knot > 0 ? scores[curve.wrap(knot - 1)] : kNever;
      const float after =
          curve.closed || knot + 1 < curve.knots ? scores[curve.wrap(knot + 1)] : kNever;
      if (scores[knot] <= before && scores[knot] <= after) {
        const int interval = curve.interval_at(knot + (before < after ? -0.5 : 0.5));
        manifolds.descend(index, interval, probe, matches.add());
      }
    }
  }
}

} // namespace eigenpose::detail
