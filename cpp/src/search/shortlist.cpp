#include "search/shortlist.hpp"

#include <Eigen/Cholesky>

#include "eigenpose/eigenpose.hpp"
#include "model/file.hpp"

namespace eigenpose::detail {
namespace {

constexpr std::array<int, 2> kTiles = {16, 48}; // of an object with one angle, and with two

// An object is opened if its score is near that of the best tile, or of that tile's object.
constexpr float kNearBestTile = 25;
constexpr float kNearBestObject = 5;

// Among few objects, opening more than this many finds nothing. Among many it is twice their root.
constexpr int kFewestOpened = 12;

using Vector = Eigen::Matrix<double, kShortlistDims, 1>;
using Square = Eigen::Matrix<double, kShortlistDims, kShortlistDims>;

// The knots from one corner to the other, with both.
struct Tile {
  int sheet;
  std::array<int, 2> from, to;
};

std::vector<Tile> cut_into_tiles(const Object& object) {
  for (int size = 2;; ++size) {
    const int length = (size + 1) / 2;
    const int height = size / 2;
    std::vector<Tile> tiles;
    for (int sheet = 0; sheet < static_cast<int>(object.sheets.size()); ++sheet) {
      const auto& [turn, tilt] = object.sheets[sheet].axes;
      for (int row = tilt.low(); row < std::max(tilt.high(), 1); row += height) {
        for (int knot = turn.low(); knot < turn.high(); knot += length) {
          tiles.push_back(
              {sheet,
               {knot, row},
               {std::min(knot + length, turn.high()), std::min(row + height, tilt.high())}});
        }
      }
    }
    if (static_cast<int>(tiles.size()) <= kTiles[object.axes() - 1]) {
      return tiles;
    }
  }
}

// The moments of an equal mixture of knots' Gaussians.
class Mixture {
public:
  void add(const Manifold& manifold, Index knot, Index components) {
    Vector mean = Vector::Zero();
    std::copy_n(&manifold.means[knot * components], std::min<Index>(components, kShortlistDims),
                mean.data());
    using Sketch = Eigen::Matrix<float, kShortlistDims, kShortlistDims>;
    second_ += Eigen::Map<const Sketch>(&manifold.sketches[knot * Sketch::SizeAtCompileTime])
                   .cast<double>() +
               mean * mean.transpose();
    first_ += mean;
    ++count_;
  }

  void write(LaneTable& table, Index slot) const {
    const Vector mean = first_ / count_;
    const Eigen::LLT<Square> cholesky(second_ / count_ - mean * mean.transpose());
    require(cholesky.info() == Eigen::Success, "a covariance is not positive definite");
    const Square factor = cholesky.matrixL().solve(Square::Identity());
    table.set(slot, mean, factor, -2 * factor.diagonal().array().log().sum());
  }

private:
  Vector first_ = Vector::Zero();
  Square second_ = Square::Zero();
  double count_ = 0;
};

} // namespace

Shortlist::Shortlist(const Kernels& kernels, const Catalogue& catalogue,
                     const std::vector<Manifold>& manifolds, int components)
    : kernels_(&kernels),
      object_slots_(round_up(static_cast<int>(catalogue.objects.size()), kernels.lanes)),
      first_group_{0}, objects_(kernels, object_slots_) {
  for (const Object& object : catalogue.objects) {
    first_group_.push_back(first_group_.back() + kTiles[object.axes() - 1] / kMaxLanes);
  }
  centres_.resize(Index{first_group_.back()} * kMaxLanes);
  tiles_ = LaneTable(kernels, Index(centres_.size()));
  for (int index = 0; index < static_cast<int>(catalogue.objects.size()); ++index) {
    const Object& object = catalogue.objects[index];
    Index slot = Index{first_group_[index]} * kMaxLanes;
    Mixture whole;
    for (const auto& [which, from, to] : cut_into_tiles(object)) {
      const Sheet& sheet = object.sheets[which];
      Mixture tile;
      for (int row = from[1]; row <= to[1]; ++row) {
        for (int position = from[0]; position <= to[0]; ++position) {
          for (Mixture* mixture : {&tile, &whole}) {
            mixture->add(manifolds[index], sheet.knot(sheet.axes[0].wrap(position), row),
                         components);
          }
        }
      }
      tile.write(tiles_, slot);
      centres_[slot++] = {
          index,
          which,
          {static_cast<float>(from[0] + to[0]) / 2, static_cast<float>(from[1] + to[1]) / 2}};
    }
    whole.write(objects_, index);
  }
}

std::size_t Shortlist::bytes() const {
  return (object_slots_ + centres_.size()) * LaneTable::kSlotBytes + centres_.size() * sizeof(Pose);
}

EIGENPOSE_HOT void Shortlist::score_objects(const std::int16_t* y, float* scores) const {
  if (!has_one_object()) {
    objects_.score(0, object_slots_, y, scores);
  }
}

// Returns the best of their scores.
EIGENPOSE_HOT float Shortlist::add_tiles(int object, const std::int16_t* y, Tiles& tiles) const {
  float* const scores = &tiles.scores[Index{tiles.count} * kMaxLanes];
  const int first = first_group_[object];
  const int groups = first_group_[object + 1] - first;
  for (int group = 0; group < groups; ++group) {
    tiles.groups[tiles.count++] = first + group;
  }
  tiles_.score(Index{first} * kMaxLanes, groups * kMaxLanes, y, scores);
  return kernels_->least(scores, groups * kMaxLanes);
}

EIGENPOSE_HOT void Shortlist::open(const std::int16_t* y, int object, float* object_scores,
                                   Tiles& tiles) const {
  tiles.count = 0;
  if (object != kAnyObject || has_one_object()) {
    tiles.best = add_tiles(std::max(object, 0), y, tiles);
    return;
  }
  tiles.best = kNever;
  float limit = kNever / 2;
  for (int count = 0; (count < kFewestOpened || count * count < 4 * object_slots_) &&
                      tiles.count * kMaxLanes + kTiles[1] <= Tiles::kMost;
       ++count) {
    const int next = kernels_->argmin(object_scores, object_slots_);
    const float object_score = object_scores[next];
    if (!(object_score < limit)) {
      break;
    }
    object_scores[next] = kNever;
    if (const float score = add_tiles(next, y, tiles); score < tiles.best) {
      tiles.best = score;
      limit = std::max(object_score + kNearBestObject, score + kNearBestTile);
    }
  }
}

EIGENPOSE_HOT void Shortlist::propose(const Tiles& tiles, float margin, Starts& starts) const {
  const float* const scores = tiles.scores.data();
  std::array<int, Tiles::kMost> near; // NOLINT(*-member-init): written first
  int count = kernels_->list_at_most(scores, tiles.count * kMaxLanes,
                                     std::min(tiles.best + margin, kNever / 2), near.data());
  if (count > kMostStarts) {
    std::nth_element(near.begin(), near.begin() + kMostStarts, near.begin() + count,
                     [&](int a, int b) { return scores[a] < scores[b]; });
    count = kMostStarts;
  }
  starts.resize(count);
  for (int i = 0; i < count; ++i) {
    // Counting the better tiles sorts a short list without a branch that cannot be foreseen.
    const float score = scores[near[i]];
    int rank = 0;
    for (int other = 0; other < count; ++other) {
      rank +=
          static_cast<int>(other < i ? scores[near[other]] <= score : scores[near[other]] < score);
    }
    starts[rank] =
        centres_[Index{tiles.groups[near[i] / kMaxLanes]} * kMaxLanes + near[i] % kMaxLanes];
  }
}

} // namespace eigenpose::detail
