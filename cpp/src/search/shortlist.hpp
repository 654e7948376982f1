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
  static constexpr float kMargin = 12; // that keeps nearly every rival

  Shortlist() = default;
  Shortlist(const Kernels& kernels, const Catalogue& catalogue,
            const std::vector<Manifold>& manifolds, int components);

  [[nodiscard]] Index scratch_size() const;
  [[nodiscard]] std::size_t bytes() const;
  void list(HotMemory& hot) const {
    objects_.list(hot);
    hot.add(first_group_);
  }

  // Lists where the best match and any rival may lie, among all objects or in one, likeliest first.
  // Those are the tiles whose scores are within `margin` of the best.
  void propose(const std::int16_t* y, int object, float margin, float* scratch,
               Starts& starts) const;

private:
  static constexpr int kMostTiles = 1024; // that one query scores

  struct Opened {
    std::array<int, kMostTiles / kMaxLanes> groups; // of kMaxLanes tiles each
    int count;
    float best_tile;
  };

  float open(int object, const std::int16_t* y, float* scores, Opened& opened) const;
  void open_likeliest(const std::int16_t* y, float* scratch, Opened& opened) const;

  const Kernels* kernels_ = nullptr;
  int object_slots_ = 0;
  std::vector<int> first_group_; // of each object, and past the last
  LaneTable objects_, tiles_;
  std::vector<Pose> centres_;
};

} // namespace eigenpose::detail
