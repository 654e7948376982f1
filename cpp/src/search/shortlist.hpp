// Where to search, found with bounded work: one Gaussian an object, then one a tile of its poses.
//
// Both levels see the leading kShortlistDims components, which training has turned to tell views
// apart.
#pragma once

#include "search/lanes.hpp"
#include "search/search.hpp"

namespace eigenpose::detail {

class Shortlist {
public:
  static constexpr int kMostStarts = 24;
  static constexpr float kMargin = 14; // that keeps nearly every rival

  // Those that one query has scored, in groups of kMaxLanes.
  struct Tiles {
    static constexpr int kMost = 1024;

    alignas(kCacheLine) std::array<float, kMost> scores;
    std::array<int, kMost / kMaxLanes> groups;
    int count; // of groups
    float best;
  };

  Shortlist() = default;
  Shortlist(const Kernels& kernels, const Catalogue& catalogue,
            const std::vector<Manifold>& manifolds, int components);

  [[nodiscard]] int object_slots() const { return object_slots_; }
  [[nodiscard]] std::size_t bytes() const;
  void list(HotMemory& hot) const {
    objects_.list(hot);
    hot.add(first_group_);
  }

  // Writes object_slots() scores, unless there is only one object.
  void score_objects(const std::int16_t* y, float* scores) const;

  // Scores the tiles of one object, or of the likeliest by `object_scores`, which it overwrites.
  void open(const std::int16_t* y, int object, float* object_scores, Tiles& tiles) const;

  // Lists where the best match and any rival may lie, likeliest first. Those are the tiles whose
  // scores are within `margin` of the best.
  void propose(const Tiles& tiles, float margin, Starts& starts) const;

private:
  [[nodiscard]] bool has_one_object() const { return first_group_.size() == 2; }
  float add_tiles(int object, const std::int16_t* y, Tiles& tiles) const;

  const Kernels* kernels_ = nullptr;
  int object_slots_ = 0;
  std::vector<int> first_group_; // of each object, and past the last
  LaneTable objects_, tiles_;
  std::vector<Pose> centres_;
};

} // namespace eigenpose::detail
