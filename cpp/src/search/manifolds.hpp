// The objects' covariance manifolds in fixed point, and a point's distance and displacement there.
#pragma once

#include "memory/hot.hpp"
#include "search/estimators.hpp"
#include "search/match.hpp"

namespace eigenpose::detail {

// How a frame has moved from the photos: shares of the region, radians, and a logarithm.
struct Displacement {
  float x, y, roll, log_scale;
};

class Manifolds {
public:
  Manifolds() = default;
  Manifolds(const Kernels& kernels, const Catalogue& catalogue,
            const std::vector<Manifold>& manifolds, int components, int scored);

  [[nodiscard]] const Catalogue& catalogue() const { return *catalogue_; }
  [[nodiscard]] int size() const { return estimators_.size(); } // of a point, with its padding
  [[nodiscard]] std::size_t bytes() const;
  void list(HotMemory& hot) const {
    estimators_.list(hot);
    hot.add(firsts_, log_determinants_);
  }

  Settled settle(Pose& pose, const std::int16_t* y) const {
    return estimators_.settle(catalogue_->sheet(pose), pose.at, y);
  }

  // Prefetches what the calls below read near a pose. Each would wait for memory in its turn.
  void expect(const Pose& pose) const;

  // The score is kNever if it is clearly above `limit`.
  [[nodiscard]] Match measure(const Pose& pose, const std::int16_t* y, float limit) const;

  [[nodiscard]] Displacement displacement(const Pose& pose, const std::int16_t* y) const;
  [[nodiscard]] KnotErrors errors(const Pose& pose) const;

private:
  // Where a sheet's first knot is among the means, and its object's share of the other tables.
  struct Firsts {
    Index mean, knot, covariance, placement;
  };

  void add_means(const Sheet& sheet, const Manifold& manifold, Index components);
  void add_covariances(const Manifold& manifold);
  void residual(const Sheet& sheet, const Position& at, const std::int16_t* y,
                std::int16_t* out) const;

  const Kernels* kernels_ = nullptr;
  const Catalogue* catalogue_ = nullptr;
  int scored_ = 0, size_ = 0; // the second with its padding
  Index factor_entries_ = 0;
  Estimators estimators_;
  std::vector<Firsts> firsts_;
  Buffer<std::int16_t> means_; // sheet, tilt, and turn with its margins
  Buffer<KnotErrors> errors_;
  Buffer<std::int16_t> factors_;
  Buffer<float> gains_, log_determinants_;
  Rows placements_;
};

} // namespace eigenpose::detail
