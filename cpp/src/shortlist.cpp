#include "shortlist.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "eigenpose/eigenpose.hpp"

namespace eigenpose::detail {
namespace {

constexpr int kArcs = 16;       // of each object
constexpr int kMaxOpened = 12;  // objects whose arcs are scored
constexpr int kKnotBudget = 36; // knots visited, give or take one descent

// An object is opened if its score is near that of the best arc, or of that arc's object.
constexpr float kNearBestArc = 25;
constexpr float kNearBestObject = 5;

// An arc is tried if its score is this near the best arc's. If it is nearer still, it is followed
// to its minimum even when its first knot looks poor.
constexpr float kArcMargin = 20;
constexpr float kTie = 1;

// A start this close to a match, in knots, would only descend to it again.
constexpr float kSameBasin = 2;

void set_gaussian(LaneTable& table, Index slot, const Moments& moments) {
  const Eigen::MatrixXd factor =
      whitening_factor(moments.covariance.topLeftCorner(kShortlistDims, kShortlistDims));
  table.set(slot, moments.mean, factor, -2 * factor.diagonal().array().log().sum());
}

bool explored(Matches& matches, const Curve& curve, int index, float position) {
  return std::any_of(matches.begin(), matches.end(), [&](const Match& match) {
    const float apart = std::abs(match.position - position);
    return match.curve == index &&
           (apart < kSameBasin ||
            (curve.closed && static_cast<float>(curve.knots) - apart < kSameBasin));
  });
}

} // namespace

Shortlist::Shortlist(const Kernels& kernels, const Catalogue& catalogue)
    : kernels_(&kernels), catalogue_(&catalogue),
      object_slots_(round_up(static_cast<int>(catalogue.objects.size()), kernels.lanes)),
      objects_(kernels, object_slots_), arcs_(kernels, Index(catalogue.objects.size()) * kArcs),
      locators_(catalogue.objects.size() * kArcs), slopes_(locators_.size() * kLocatorDims) {}

void Shortlist::set(int object, const StoredGaussians& knots) {
  const Object& entry = catalogue_->objects[object];
  std::vector<Moments> marginals;
  marginals.reserve(entry.knots);
  for (int knot = 0; knot < entry.knots; ++knot) {
    marginals.push_back(knots.marginal(knot, kLocatorDims));
  }
  std::vector<int> all(entry.knots);
  std::iota(all.begin(), all.end(), 0);
  set_gaussian(objects_, object, pool(marginals, all));

  Index slot = Index{object} * kArcs;
  for (const Arc& arc : cut_into_arcs(*catalogue_, entry, kArcs)) {
    const std::vector<int> members = knots_of(*catalogue_, arc);
    const Moments pooled = pool(marginals, members);
    set_gaussian(arcs_, slot, pooled);

    // The least-squares position, given the point: slope = covariance^-1 cov(point, position).
    const double middle = arc.intervals / 2.0;
    Eigen::VectorXd with_position = Eigen::VectorXd::Zero(kLocatorDims);
    for (int i = 0; i <= arc.intervals; ++i) {
      with_position += marginals[members[i]].mean * (i - middle) / (arc.intervals + 1);
    }
    const Eigen::MatrixXd factor = whitening_factor(pooled.covariance);
    const Eigen::VectorXd slope = factor.transpose() * (factor * with_position);
    require((slope.array().abs() < 1e12).all(), "a covariance is nearly singular");
    Eigen::Map<Eigen::VectorXf>(&slopes_[slot * kLocatorDims], kLocatorDims) = slope.cast<float>();
    locators_[slot++] = {arc, static_cast<float>(arc.first + middle - slope.dot(pooled.mean))};
  }
}

Index Shortlist::scratch_size() const { return object_slots_ + Index{kMaxOpened} * kArcs; }

// Scores the arcs of the likeliest objects, and returns how many objects that was.
int Shortlist::open_objects(const std::int16_t* point, int object, float* object_scores,
                            float* arc_scores, int* opened) const {
  if (object != kAnyObject || catalogue_->objects.size() == 1) {
    opened[0] = std::max(object, 0);
    arcs_.score(Index{opened[0]} * kArcs, kArcs, point, arc_scores);
    return 1;
  }
  objects_.score(0, object_slots_, point, object_scores);
  float limit = kNever / 2;
  float best_arc = kNever;
  int count = 0;
  for (; count < kMaxOpened; ++count, arc_scores += kArcs) {
    const int next = kernels_->argmin(object_scores, object_slots_);
    const float object_score = object_scores[next];
    if (!(object_score < limit)) {
      break;
    }
    object_scores[next] = kNever;
    opened[count] = next;
    arcs_.score(Index{next} * kArcs, kArcs, point, arc_scores);
    if (const float arc_score = arc_scores[kernels_->argmin(arc_scores, kArcs)];
        arc_score < best_arc) {
      best_arc = arc_score;
      limit = std::max(object_score + kNearBestObject, arc_score + kNearBestArc);
    }
  }
  return count;
}

void Shortlist::search(const Manifolds& manifolds, const float* point, Manifolds::Probe probe,
                       int object, float* scratch, Matches& matches) const {
  std::array<int, kMaxOpened> opened{};
  float* arc_scores = scratch;
  const int slots = kArcs * open_objects(probe.point, object, scratch + Index{kMaxOpened} * kArcs,
                                         arc_scores, opened.data());
  float arc_limit = kNever / 2;
  float rival_limit = kNever;
  for (probe.budget = kKnotBudget; slots > 0 && probe.budget > 0;) {
    const int next = kernels_->argmin(arc_scores, slots);
    if (!(arc_scores[next] < arc_limit)) {
      break;
    }
    arc_limit = std::min(arc_limit, arc_scores[next] + kArcMargin);
    const bool tied = arc_scores[next] + kArcMargin < arc_limit + kTie;
    arc_scores[next] = kNever;

    const Index slot = Index{opened[next / kArcs]} * kArcs + next % kArcs;
    const auto& [arc, intercept] = locators_[slot];
    const Curve& curve = catalogue_->curves[arc.curve];
    const float located =
        intercept + kernels_->dot(&slopes_[slot * kLocatorDims], point, kLocatorDims);
    const float position = std::clamp(located, static_cast<float>(arc.first) - 0.99F,
                                      static_cast<float>(arc.first + arc.intervals) + 0.99F);
    if (!matches.empty()) {
      if (explored(matches, curve, arc.curve, position)) {
        continue;
      }
      const Index nearest = curve.first + curve.interval_at(position + 0.5);
      const float limit = rival_limit + manifolds.slack(nearest);
      if (!tied && manifolds.score(nearest, probe, limit) > limit) {
        continue;
      }
    }
    const Match match = manifolds.descend(arc.curve, curve.interval_at(position), probe);
    matches.add(match);
    rival_limit = std::min(rival_limit, match.rival_limit());
  }
}

void search_exhaustively(const Catalogue& catalogue, const Manifolds& manifolds,
                         Manifolds::Probe probe, int object, Matches& matches) {
  std::array<float, kMaxKnots> scores{};
  for (int index = 0; index < static_cast<int>(catalogue.curves.size()); ++index) {
    const Curve& curve = catalogue.curves[index];
    if (object != kAnyObject && curve.object != object) {
      continue;
    }
    probe.budget = std::numeric_limits<int>::max();
    for (int knot = 0; knot < curve.knots; ++knot) {
      scores[knot] = manifolds.score(curve.first + knot, probe, kNever);
    }
    for (int knot = 0; knot < curve.knots; ++knot) {
      const float before = curve.closed || knot > 0 ? scores[curve.wrap(knot - 1)] : kNever;
      const float after =
          curve.closed || knot + 1 < curve.knots ? scores[curve.wrap(knot + 1)] : kNever;
      if (scores[knot] <= before && scores[knot] <= after) {
        const int interval = curve.interval_at(knot + (before < after ? -0.5 : 0.5));
        matches.add(manifolds.descend(index, interval, probe));
      }
    }
  }
}

} // namespace eigenpose::detail
