// The circle map of Hoover, Maciejewski and Roberts: an object's angle is the atan2 of two dot
// products, P'f with P = U_p A_p. The distance to each object's curve at that angle names it.
#pragma once

#include "manifolds.hpp"

namespace eigenpose::detail {

// `circles` holds the two products for each object in turn.
void match_circles(const Catalogue& catalogue, const Manifolds& manifolds, const float* circles,
                   Manifolds::Probe probe, int object, bool keep_all, Matches& matches);

} // namespace eigenpose::detail
