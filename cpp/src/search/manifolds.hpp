// The objects' covariance manifolds in fixed point, and a point's place and distance on them.
//
// The pose needs no whitening. At a knot with tangents T and covariance S, the rows of
// (T' S^-1 T)^-1 T' S^-1 estimate a point's offset from it, and the pose is where those estimates
// cross zero. So only distances need covariances, and a few for each object are enough.
#pragma once

#include "model/catalogue.hpp"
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
            const std::vector<Manifold>& manifolds, int components);

  [[nodiscard]] const Catalogue& catalogue() const { return *catalogue_; }
  [[nodiscard]] int size() const { return size_; } // of a point, with its padding
  [[nodiscard]] std::size_t bytes() const;

  struct Settled {
    float overshoot; // degrees by which the crossing lies past an open end
    bool crossed;    // false if there is none within reach
    bool steady;     // whether neighbouring knots agree on it
  };

  // Moves a pose, by up to `reach` knots, to where the estimates for point `y` cross zero.
  Settled settle(Pose& pose, const std::int16_t* y, int reach) const;

  // The score is kNever if it is clearly above `limit`.
  [[nodiscard]] Match measure(const Pose& pose, const std::int16_t* y, float limit) const;

  [[nodiscard]] Displacement displacement(const Pose& pose, const std::int16_t* y) const;
  [[nodiscard]] KnotErrors errors(const Pose& pose) const;

private:
  // A row in fixed point gives gain * (row . y) + offset.
  struct Affine {
    float gain, offset;
  };

  struct Knot {
    std::array<Affine, 2> estimators;
    KnotErrors errors;
  };

  // Where an object's share of each table starts.
  struct Firsts {
    Index row, knot, covariance, placement;
  };

  void add_knots(const Object& object, const Manifold& manifold);
  void add_covariances(const Manifold& manifold);
  Affine add_row(Buffer<std::int16_t>& table, const float* row, double unit) const;
  void residual(const Pose& pose, const std::int16_t* y, std::int16_t* out) const;
  [[nodiscard]] std::array<float, 4> estimates(const Pose& pose, int axis, int interval,
                                               const std::int16_t* y) const;
  Settled settle_along(Pose& pose, int axis, const std::int16_t* y, int reach) const;

  const Kernels* kernels_ = nullptr;
  const Catalogue* catalogue_ = nullptr;
  int components_ = 0, size_ = 0;
  Index factor_entries_ = 0;
  std::vector<Firsts> firsts_;
  Buffer<std::int16_t> rows_; // for each knot, its mean and then its estimators
  Buffer<Knot> knots_;
  Buffer<std::int16_t> factors_;
  Buffer<float> gains_, log_determinants_;
  Buffer<std::int16_t> placement_rows_;
  Buffer<Affine> placements_;
};

} // namespace eigenpose::detail
