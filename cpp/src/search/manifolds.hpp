// The covariance manifolds: Mahalanobis distances at the knots, and between them.
//
// No covariance is factorised at query time. Between knots, the whitened residual
// z(t) = W(t) (y - mean(t)) and the log-determinant follow the cubic through the four nearest.
#pragma once

#include "model/catalogue.hpp"
#include "search/match.hpp"
#include "search/records.hpp"

namespace eigenpose::detail {

class Manifolds {
public:
  // The state of one query.
  struct Probe {
    const std::int16_t* point;
    float* residuals; // 4 * size()
    int budget;       // knots that may still be visited
    ReadAhead& ahead;
  };

  Manifolds() = default;
  Manifolds(const Kernels& kernels, const Catalogue& catalogue,
            const std::vector<StoredGaussians>& objects);

  [[nodiscard]] const Catalogue& catalogue() const { return *catalogue_; }
  [[nodiscard]] int size() const { return size_; } // components, padded

  // The score at a knot. Once that is sure to exceed `limit`, any value above `limit`.
  float score(int object, Index knot, Probe& probe, float limit) const;

  // How much lower than at a knot the score can be within two knots of it.
  [[nodiscard]] float slack(Index knot) const { return knots_[knot].slack; }

  // The local minimum that lies downhill of an interval, or the best point within the budget.
  void descend(int curve, int interval, Probe& probe, Match& best) const;

  // The match at one given position.
  Match evaluate(int curve, double position, Probe& probe) const;

  // Points `ahead` at the next few records from a knot on.
  void follow(int object, Index knot, ReadAhead& ahead) const;

private:
  struct Knot {
    float log_determinant, slack;
  };
  class Segment;

  static Knot knot_of(const StoredGaussians& knots, Index which);
  [[nodiscard]] float* residuals(int position, const Probe& probe) const;
  void visit_around(const Curve& curve, int interval, Probe& probe) const;
  void visit(const Curve& curve, int position, Probe& probe) const;
  [[nodiscard]] Segment segment(const Curve& curve, int interval, const Probe& probe) const;
  [[nodiscard]] Match match(int curve, int interval, const Segment& segment, float u) const;

  const Kernels* kernels_ = nullptr;
  const Catalogue* catalogue_ = nullptr;
  int components_ = 0;
  int size_ = 0;
  Records records_;
  std::vector<Knot> knots_;
};

} // namespace eigenpose::detail
