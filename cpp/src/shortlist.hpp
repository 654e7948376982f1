// The search with bounded work: one Gaussian an object, then one an arc, then a few knots.
//
// The first two levels see the leading kShortlistDims components, which training has turned to
// tell views apart. Within an arc, a linear regression says where to start.
#pragma once

#include "lanes.hpp"
#include "manifolds.hpp"

namespace eigenpose::detail {

class Shortlist {
public:
  Shortlist() = default;
  Shortlist(const Kernels& kernels, const Catalogue& catalogue);
  void set(int object, const StoredGaussians& knots);

  [[nodiscard]] Index scratch_size() const;

  // Finds the best match and any rival, among all objects or in one. `point` is probe.point in
  // floats, with at least kLocatorDims entries.
  void search(const Manifolds& manifolds, const float* point, Manifolds::Probe probe, int object,
              float* scratch, Matches& matches) const;

  static constexpr int kLocatorDims = 32;

private:
  struct Locator {
    Arc arc;
    float intercept;
  };

  int open_objects(const std::int16_t* point, int object, float* object_scores, float* arc_scores,
                   int* opened) const;

  const Kernels* kernels_ = nullptr;
  const Catalogue* catalogue_ = nullptr;
  int object_slots_ = 0;
  LaneTable objects_, arcs_;
  std::vector<Locator> locators_;
  Buffer<float> slopes_;
};

// Every local minimum along every curve, or along one object's.
void search_exhaustively(const Catalogue& catalogue, const Manifolds& manifolds,
                         Manifolds::Probe probe, int object, Matches& matches);

} // namespace eigenpose::detail
