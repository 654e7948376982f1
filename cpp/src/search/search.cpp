#include "search/search.hpp"

#include <utility>

#include "eigenpose/eigenpose.hpp"
#include "model/poses.hpp"

namespace eigenpose::detail {
namespace {

constexpr int kMostSettled = 12; // starts, which bounds the time of a query

constexpr std::size_t kMostCompared = 256;
constexpr int kReach = 4; // knots: how far the score is followed downhill

constexpr float kHopeless = 4; // times an object's limit

// With dense covariances, a frame past this surprise takes the pose of a score that is this much
// lower.
constexpr float kSpoiled = 0.5F, kLower = 3;

// In knots: a start this near a pose would only settle on it again, and one this near has.
constexpr float kSameBasin = 2.5F;
constexpr float kSamePose = 0.5F;
constexpr float kSameSlope = 5.5F;  // a rough match this near a pose is only the score's ripple,
constexpr float kClearlyLower = 12; // unless its score is this much lower

// A frame that fits a sharp pose as well as most do has one basin this far around it.
constexpr float kSoundBasin = 8; // knots

bool is_sound(const Match& match, const Manifolds& manifolds) {
  constexpr float kMostSurprise = 1.3F, kMostDegrees = 1.5F;
  return match.surprise < kMostSurprise &&
         manifolds.errors(match.pose).spread * match.surprise < kMostDegrees;
}

EIGENPOSE_HOT bool explored(const Catalogue& catalogue, Matches& matches, const Pose& pose,
                            float within, float score = kNever) {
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

struct Descent {
  Match lowest;
  bool ended; // or else the score falls further, out of reach
};

// The lowest score along the turn near a match. A frame that is spoiled far, or in some new way,
// may throw the estimators off, and the covariances are sturdier.
Descent descend(Match best, const Manifolds& manifolds, const std::int16_t* y) {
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
  const bool ended = best.score <= ahead.score;
  if (const float bend = ahead.score + behind.score - 2 * best.score; ended && bend > 0) {
    best = moved(way * (behind.score - ahead.score) / (2 * bend));
  }
  best.rough = true;
  return {best, ended};
}

// Gathers the matches of one point.
class Gatherer {
public:
  Gatherer(const Manifolds& manifolds, const std::int16_t* y, Matches& matches, bool screens)
      : manifolds_(&manifolds), y_(y), matches_(&matches), screens_(screens) {}

  // Whether a start would only settle on a match that is known.
  [[nodiscard]] bool knows(const Pose& start) const {
    // A surface's knots are twice as far apart.
    const float basin = (start.object == sound_ ? kSoundBasin : kSameBasin) /
                        static_cast<float>(catalogue().objects[start.object].axes());
    return explored(catalogue(), *matches_, start, basin);
  }

  // Returns false if no crossing lies near the start.
  bool add_crossing(Pose pose) {
    const auto [overshoot, crossed] = manifolds_->settle(pose, y_);
    if (crossed && !explored(catalogue(), *matches_, pose, kSamePose)) {
      Match match = manifolds_->measure(pose, y_, limit_);
      match.overshoot = overshoot;
      if (overshoot == 0 && match.surprise > kSpoiled && is_dense(pose) && !is_hopeless(match)) {
        const Match lowest = descend(match, *manifolds_, y_).lowest;
        match = lowest.score < match.score - kLower ? lowest : match;
      }
      add(match);
    }
    return crossed;
  }

  // The estimators are trusted wherever they find a sound match.
  [[nodiscard]] bool needs_rough(int object) const {
    Match* const first = matches_->end() - std::min(matches_->size(), kMostCompared);
    return std::none_of(first, matches_->end(), [&](const Match& match) {
      return match.pose.object == object && !match.rough && is_sound(match, *manifolds_);
    });
  }

  void add_rough(const Pose& start) {
    Match match = manifolds_->measure(start, y_, limit_);
    if (!is_hopeless(match)) {
      const auto [lowest, ended] = descend(match, *manifolds_, y_);
      match = lowest;
      if (screens_) {
        add_crossing(match.pose); // which the estimators may reach from here
      }
      // A slope explains nothing, and where every knot is a start, another reaches its foot.
      if ((!ended && !screens_) ||
          explored(catalogue(), *matches_, match.pose, is_dense(start) ? kSameBasin : kSameSlope,
                   match.score + kClearlyLower)) {
        return;
      }
    }
    add(match);
  }

private:
  [[nodiscard]] const Catalogue& catalogue() const { return manifolds_->catalogue(); }

  // With a covariance at about every knot, the score also sees how the covariance turns.
  [[nodiscard]] bool is_dense(const Pose& pose) const {
    return catalogue().sheet(pose).covariances.density[0] >= 0.5F;
  }

  // It will be refused, so only a better one matters.
  [[nodiscard]] bool is_hopeless(const Match& match) const {
    return match.misfit > kHopeless * catalogue().objects[match.pose.object].calibration.limit;
  }

  void add(const Match& match) {
    if (!(match.score < kNever)) {
      return;
    }
    matches_->add(match);
    const float limit = is_hopeless(match) ? match.score : match.rival_limit();
    if (screens_ && limit < limit_) {
      limit_ = limit;
      sound_ = is_sound(match, *manifolds_) ? match.pose.object : kAnyObject;
    }
  }

  const Manifolds* manifolds_;
  const std::int16_t* y_;
  Matches* matches_;
  bool screens_;             // whether what cannot be a rival is left out
  float limit_ = kNever / 2; // of a rival's score
  int sound_ = kAnyObject;   // the object of the best match so far, if that is sound
};

} // namespace

EIGENPOSE_HOT void settle_from(Starts& starts, const Manifolds& manifolds, const std::int16_t* y,
                               Matches& matches) {
  Gatherer gatherer(manifolds, y, matches, true);
  std::array<const Pose*, kMostSettled> adrift; // NOLINT(*-member-init): written up to its count
  if (!starts.empty()) {
    manifolds.expect(starts[0]);
  }
  int settled = 0;
  int count = 0;
  for (const Pose* start = starts.begin(); start != starts.end() && settled < kMostSettled;
       ++start) {
    if (!gatherer.knows(*start)) {
      ++settled;
      adrift[count] = start;
      count += gatherer.add_crossing(*start) ? 0 : 1;
    }
  }
  for (int i = 0; i < count; ++i) {
    if (gatherer.needs_rough(adrift[i]->object) && !gatherer.knows(*adrift[i])) {
      gatherer.add_rough(*adrift[i]);
    }
  }
  sort_by_score(matches);
}

void settle_all(Starts& starts, const Manifolds& manifolds, const std::int16_t* y,
                Matches& matches) {
  Gatherer gatherer(manifolds, y, matches, false);
  for (const Pose& start : starts) {
    gatherer.add_crossing(start);
  }
  sort_by_score(matches);
}

void search_exhaustively(const Manifolds& manifolds, const std::int16_t* y, int object,
                         Matches& matches) {
  const std::vector<Object>& objects = manifolds.catalogue().objects;
  const auto each_knot = [&](int index, auto visit) {
    for (int sheet = 0; sheet < static_cast<int>(objects[index].sheets.size()); ++sheet) {
      const auto& [turn, tilt] = objects[index].sheets[sheet].axes;
      for (int row = tilt.low(); row <= tilt.high(); ++row) {
        for (int knot = turn.low(); knot < turn.high(); ++knot) {
          visit(Pose{index, sheet, {static_cast<float>(knot), static_cast<float>(row)}});
        }
      }
    }
  };
  Gatherer gatherer(manifolds, y, matches, false);
  const int end = object == kAnyObject ? static_cast<int>(objects.size()) : object + 1;
  for (int index = std::max(object, 0); index < end; ++index) {
    each_knot(index, [&](const Pose& start) { gatherer.add_crossing(start); });
    if (gatherer.needs_rough(index)) {
      each_knot(index, [&](const Pose& start) {
        if (Pose pose = start; !manifolds.settle(pose, y).crossed) {
          gatherer.add_rough(start);
        }
      });
    }
  }
  sort_by_score(matches);
}

void match_circles(const Manifolds& manifolds, const std::int16_t* y, const float* circles,
                   int object, bool keep_all, Matches& matches) {
  const Catalogue& catalogue = manifolds.catalogue();
  const int end = object == kAnyObject ? static_cast<int>(catalogue.objects.size()) : object + 1;
  float limit = kNever / 2;
  for (int index = std::max(object, 0); index < end; ++index) {
    const double phase = std::atan2(circles[2 * Index{index} + 1], circles[2 * Index{index}]);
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
  sort_by_score(matches);
}

} // namespace eigenpose::detail
