// Where to search, found with bounded work: one Gaussian an object, then one an arc.
//
// Both levels see the leading kShortlistDims components, which training has turned to
// tell views apart. Within an arc, a linear regression says where to start.
#pragma once

#include <array>

#include "search/lanes.hpp"
#include "search/search.hpp"

namespace eigenpose::detail {

class Shortlist {
public:
  Shortlist() = default;
  Shortlist(const Kernels& kernels, const Catalogue& catalogue);
  void set(int object, const StoredGaussians& knots);

  [[nodiscard]] Index scratch_size() const;

  // Writes where the best match and any rival may lie, among all objects or in one, likeliest
  // first, and returns how many places that is. `point` has at least kLocatorDims entries.
  int propose(const float* point, const std::int16_t* fixed_point, int object, float* scratch,
              Start* starts) const;

  static constexpr int kLocatorDims = 32;
  static constexpr int kMostStarts = 48;

private:
  struct Locator {
    Arc arc;
    float intercept;
  };

  static constexpr int kMaxOpened = 12; // objects whose arcs are scored

  struct Opened {
    std::array<int, kMaxOpened> objects{};
    int count = 0;
    float best_arc = kNever;
  };

  Opened open_objects(const std::int16_t* point, int object, float* object_scores,
                      float* arc_scores) const;

  const Kernels* kernels_ = nullptr;
  const Catalogue* catalogue_ = nullptr;
  int object_slots_ = 0;
  LaneTable objects_, arcs_;
  std::vector<Locator> locators_;
  Buffer<float> slopes_;
};

} // namespace eigenpose::detail
