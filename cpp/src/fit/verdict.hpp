// What several fits of one place in a frame say together.
#pragma once

#include "eigenpose/eigenpose.hpp"
#include "fit/fit.hpp"
#include "search/match.hpp"

namespace eigenpose::detail {

using Fits = List<Fit>;

void sort_by_misfit(Fits& fits);

// Whether none of the fits explains a place by this pose.
bool lacks(const Catalogue& catalogue, Fits& fits, const Pose& pose);

struct Verdict {
  const Fit* best;
  const Fit* rival; // a distinct explanation that fits nearly as well, if there is one
  float distance;   // 1 at the object's limit
  Reason refusal;   // why the distance is above 1, if it is
};

// `fits` is not empty. `visible` is the share of each view that had to agree.
// A misfit up to `allowed` passes, whatever the object's own limit.
Verdict weigh(const Catalogue& catalogue, Fits& fits, float visible, float allowed = 0);

} // namespace eigenpose::detail
