// A point's pose on a manifold, from a few dot products.
//
// The pose needs no whitening. At a knot with tangents T and covariance S, the rows of
// (T' S^-1 T)^-1 T' S^-1 estimate a point's offset from it, and the pose is where those estimates
// cross zero. So only distances need covariances, and a few for each object are enough.
#pragma once

#include "memory/hot.hpp"
#include "model/catalogue.hpp"
#include "search/rows.hpp"

namespace eigenpose::detail {

struct Settled {
  float overshoot; // degrees by which the crossing lies past an open end
  bool crossed;    // false if there is none within reach
};

class Estimators {
public:
  Estimators() = default;
  Estimators(const Kernels& kernels, const Catalogue& catalogue,
             const std::vector<Manifold>& manifolds, int components);

  [[nodiscard]] int size() const { return rows_.size(); }
  [[nodiscard]] std::size_t bytes() const { return rows_.bytes(); }

  // Moves a pose on its sheet, by a few knots, to where the estimates for point `y` cross zero.
  Settled settle(const Sheet& sheet, Position& at, const std::int16_t* y) const;

  void list(HotMemory& hot) const { hot.add(firsts_); }

private:
  Rows rows_;                 // sheet, tilt, turn with its margins, axis
  std::vector<Index> firsts_; // for each sheet, the row of its first knot
};

} // namespace eigenpose::detail
