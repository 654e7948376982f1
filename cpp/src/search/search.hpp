// From starts on the manifolds to matches. Each search adds to a list, and leaves it best first.
#pragma once

#include "search/manifolds.hpp"

namespace eigenpose::detail {

using Starts = List<Pose>;

// The matches near the starts that may be the best or its rival. The likeliest start comes first.
void settle_from(Starts& starts, const Manifolds& manifolds, const std::int16_t* y,
                 Matches& matches);

// Those at the crossings near the starts, however poor.
void settle_all(Starts& starts, const Manifolds& manifolds, const std::int16_t* y,
                Matches& matches);

// The match near every knot of every object, or of one. Each is listed once.
void search_exhaustively(const Manifolds& manifolds, const std::int16_t* y, int object,
                         Matches& matches);

// The match of each object, or of one, at the angle of its circle map. `circles` holds each map's
// cosine and sine. Unless `keep_all`, hopeless ones are left out.
void match_circles(const Manifolds& manifolds, const std::int16_t* y, const float* circles,
                   int object, bool keep_all, Matches& matches);

} // namespace eigenpose::detail
