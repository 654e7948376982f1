#include "query/judge.hpp"

#include <algorithm>
#include <cmath>

namespace eigenpose::detail {
namespace {

// Two angles are different explanations when they are this far apart, or a quarter of the period.
constexpr double kDistinctDegrees = 12;

// An angle is too vague to act on when this many standard errors reach a different explanation.
constexpr double kVagueSigmas = 2;

// An angle is outside what was learned when it passes the end by this many standard errors.
constexpr double kOutsideSigmas = 2.5;
constexpr double kOutsideDegrees = 0.75;
constexpr double kUsualSurprise = 0.5;

double distinct_degrees(const Object& object) {
  return std::min(kDistinctDegrees, object.period / 4);
}

bool by_score(const Match& a, const Match& b) { return a.score < b.score; }

} // namespace

const Match& best_of(Matches& matches) {
  return *std::min_element(matches.begin(), matches.end(), by_score);
}

double Judge::angle_of(const Match& match) const {
  const Object& object = catalogue_.objects[match.object];
  const Curve& curve = catalogue_.curves[match.curve];
  double offset = curve.start + curve.step * match.position - object.lowest;
  if (offset < 0 || offset >= object.period) {
    offset -= object.period * std::floor(offset / object.period);
  }
  // A float32 copy of the angle must not round up to the period either.
  return object.lowest + (offset < object.period * (1 - 1e-7) ? std::max(offset, 0.0) : 0);
}

bool Judge::distinct(const Match& a, const Match& b) const {
  if (a.object != b.object) {
    return true;
  }
  const Object& object = catalogue_.objects[a.object];
  const double apart = std::abs(angle_of(a) - angle_of(b));
  return std::min(apart, object.period - apart) > distinct_degrees(object);
}

const Match* Judge::rival(const Match& best, Matches& matches) const {
  const Match* found = nullptr;
  float limit = best.rival_limit();
  for (const Match& other : matches) {
    if (&other != &best && other.score < limit && distinct(best, other)) {
      found = &other;
      limit = other.score;
    }
  }
  return found;
}

Result Judge::describe(const Match& match) const {
  const Object& object = catalogue_.objects[match.object];
  const Calibration& calibration = object.*fit_;
  const double scaled = double{calibration.sigma_scale} * match.spread;
  const double floor = calibration.sigma_floor;
  // An angle that is uniform over the period has the largest standard error there can be.
  const double sigma = std::min(std::sqrt(scaled * scaled * match.surprise + floor * floor),
                                object.period / std::sqrt(12.0));
  double distance = std::sqrt(match.misfit / calibration.limit);
  if (match.overshoot > 0) {
    // Not `sigma`, which grows with the very misfit that being outside causes.
    const double usual = std::min(sigma, scaled * std::sqrt(kUsualSurprise));
    distance = std::max(distance, match.overshoot / (kOutsideDegrees + kOutsideSigmas * usual));
  }
  Status status = Status::ok;
  if (!(distance <= 1)) {
    status = Status::unknown;
  } else if (kVagueSigmas * sigma > distinct_degrees(object)) {
    status = Status::ambiguous;
  }
  return {match.object, status, angle_of(match), sigma, distance};
}

Result Judge::verdict(Matches& matches) const {
  const Match& best = best_of(matches);
  Result result = describe(best);
  if (result.status == Status::ok && rival(best, matches) != nullptr) {
    result.status = Status::ambiguous;
  }
  return result;
}

std::size_t Judge::rank(Matches& matches, Result* results, std::size_t capacity) const {
  std::sort(matches.begin(), matches.end(), by_score);
  std::size_t count = 0;
  for (Match* match = matches.begin(); match != matches.end() && count < capacity; ++match) {
    if (std::all_of(matches.begin(), match,
                    [&](const Match& better) { return distinct(better, *match); })) {
      results[count] = count == 0 ? verdict(matches) : describe(*match);
      if (count > 0 && results[count].status == Status::ok) {
        results[count].status = Status::ambiguous;
      }
      ++count;
    }
  }
  return count;
}

} // namespace eigenpose::detail
