#include "search/shortlist.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "eigenpose/eigenpose.hpp"

namespace eigenpose::detail {
namespace {

constexpr int kArcs = 16; // of each object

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

// Scores the arcs of the likeliest objects.
Shortlist::Opened Shortlist::open_objects(const std::int16_t* point, int object,
                                          float* object_scores, float* arc_scores) const {
  Opened opened;
  const auto open = [&](int which) {
    float* const scores = arc_scores + Index{opened.count} * kArcs;
    opened.objects[opened.count++] = which;
    arcs_.score(Index{which} * kArcs, kArcs, point, scores);
    return kernels_->least(scores, kArcs);
  };
  if (object != kAnyObject || catalogue_->objects.size() == 1) {
    opened.best_arc = open(std::max(object, 0));
    return opened;
  }
  objects_.score(0, object_slots_, point, object_scores);
  for (float limit = kNever / 2; opened.count < kMaxOpened;) {
    const int next = kernels_->argmin(object_scores, object_slots_);
    const float object_score = object_scores[next];
    if (!(object_score < limit)) {
      break;
    }
    object_scores[next] = kNever;
    if (const float arc_score = open(next); arc_score < opened.best_arc) {
      opened.best_arc = arc_score;
      limit = std::max(object_score + kNearBestObject, arc_score + kNearBestArc);
    }
  }
  return opened;
}

int Shortlist::propose(const float* point, const std::int16_t* fixed_point, int object,
                       float* scratch, Start* starts) const {
  const float* const scores = scratch;
  const Opened opened =
      open_objects(fixed_point, object, scratch + Index{kMaxOpened} * kArcs, scratch);
  std::array<int, std::size_t{kMaxOpened} * kArcs> near; // NOLINT(*-member-init): written first
  int count =
      kernels_->list_at_most(scores, opened.count * kArcs,
                             std::min(opened.best_arc + kArcMargin, kNever / 2), near.data());
  if (count > kMostStarts) {
    std::nth_element(near.begin(), near.begin() + kMostStarts, near.begin() + count,
                     [&](int a, int b) { return scores[a] < scores[b]; });
    count = kMostStarts;
  }
  for (int i = 0; i < count; ++i) {
    // Counting the better arcs sorts a short list without a branch that cannot be foreseen.
    const float score = scores[near[i]];
    int rank = 0;
    for (int other = 0; other < count; ++other) {
      rank +=
          static_cast<int>(other < i ? scores[near[other]] <= score : scores[near[other]] < score);
    }
    const Index slot = Index{opened.objects[near[i] / kArcs]} * kArcs + near[i] % kArcs;
    const auto& [arc, intercept] = locators_[slot];
    const float located =
        intercept + kernels_->dot(&slopes_[slot * kLocatorDims], point, kLocatorDims);
    const float position = std::min(std::max(located, static_cast<float>(arc.first) - 0.99F),
                                    static_cast<float>(arc.first + arc.intervals) + 0.99F);
    starts[rank] = {arc.curve, position, 0, score > opened.best_arc + kTie};
  }
  return count;
}

} // namespace eigenpose::detail
