#include "shortlist.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "eigenpose/eigenpose.hpp"

namespace eigenpose::detail {
namespace {

constexpr int kArcs = 16;       // of each object
constexpr int kMaxOpened = 12;  // objects whose arcs are scored

// An object is opened if its score is near that of the best arc, or of that arc's object.
constexpr float kNearBestArc = 25;
constexpr float kNearBestObject = 5;

// An arc is tried if its score is this near the best arc's. If it is nearer still, it is followed
// to its minimum even when its first knot looks poor.
constexpr float kArcMargin = 20;
constexpr float kTie = 1;

void set_gaussian(LaneTable& table, Index slot, const Moments& moments) {
  const Eigen::MatrixXd factor =
      whitening_factor(moments.covariance.topLeftCorner(kShortlistDims, kShortlistDims));
  table.set(slot, moments.mean, factor, -2 * factor.diagonal().array().log().sum());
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

int Shortlist::propose(const float* point, const std::int16_t* fixed_point, int object,
                       float* scratch, Start* starts) const {
  std::array<int, kMaxOpened> opened{};
  float* arc_scores = scratch;
  const int slots = kArcs * open_objects(fixed_point, object, scratch + Index{kMaxOpened} * kArcs,
                                         arc_scores, opened.data());
  float arc_limit = kNever / 2;
  int count = 0;
  for (; slots > 0 && count < kMostStarts; ++count) {
    const int next = kernels_->argmin(arc_scores, slots);
    if (!(arc_scores[next] < arc_limit)) {
      break;
    }
    arc_limit = std::min(arc_limit, arc_scores[next] + kArcMargin);
    const bool tied = arc_scores[next] + kArcMargin < arc_limit + kTie;
    arc_scores[next] = kNever;

    const Index slot = Index{opened[next / kArcs]} * kArcs + next % kArcs;
    const auto& [arc, intercept] = locators_[slot];
    const float located =
        intercept + kernels_->dot(&slopes_[slot * kLocatorDims], point, kLocatorDims);
    const float position = std::clamp(located, static_cast<float>(arc.first) - 0.99F,
                                      static_cast<float>(arc.first + arc.intervals) + 0.99F);
    starts[count] = {arc.curve, position, 0, count > 0 && !tied};
  }
  return count;
}

} // namespace eigenpose::detail
