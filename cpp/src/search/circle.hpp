// The circle map of Hoover, Maciejewski and Roberts: an object's angle is the atan2 of two dot
// products, P'f with P = U_p A_p. The distance to each object's curve at that angle names it.
#pragma once

#include "search/search.hpp"

namespace eigenpose::detail {

// Writes a start for each object, or for one, and returns how many. `circles` holds the two
// products for each object in turn, each in `parts` terms.
int propose_by_circles(const Catalogue& catalogue, const float* circles, int parts, int object,
                       Start* starts);

} // namespace eigenpose::detail
