// From matches and fits to results: their angles, placement, sigma, distance, status and reason.
#pragma once

#include "fit/verdict.hpp"
#include "query/tables.hpp"

namespace eigenpose::detail {

using Point = std::array<double, 2>;

// An offset, turned anticlockwise as displayed and scaled.
inline Point moved(const Point& offset, double cosine, double sine) {
  return {cosine * offset[0] + sine * offset[1], cosine * offset[1] - sine * offset[0]};
}

// Adds an error to sigma, which may leave the result too vague to be ok.
void widen(Result& result, const Object& object, double degrees);

// A result with no object.
Result refusal(Reason reason, double distance);

// The best of the sorted matches that is distinct from `best` and within `extra` of its rival
// limit, if any.
const Match* rival_of(const Catalogue& catalogue, const Match& best, Matches& matches,
                      float extra = 0);

// A pose without its placement. `outside` is in degrees past the learned poses.
// `usual` is the standard error of a frame that fits well: the misfit of being outside widens
// sigma.
Result judged(const Tables& tables, const Pose& pose, double sigma, double usual, double distance,
              Reason refusal, double outside);

// From 0 well within the learned poses to 1 at their edge.
float edge_of(const Tables& tables, const Pose& pose);

// A match on its own, without its placement.
Result describe(const Tables& tables, const Match& match);

// The best of a verdict's fits, with its placement. Frame pixels are `stretch` times the scene's.
Result describe(const Tables& tables, const Fit& fit, const Verdict& verdict, const Point& stretch);

// Makes an ok result ambiguous, because of another explanation.
void contest(Result& result, const Pose& rival);

// Whether a frame may have misled the first look, however near it lies: it has moved further than
// any copy that was learned from, or its angle is faint.
bool strains(const Object& object, const Result& result, const Displacement& by);

// Where a frame of a fixed station shows the drawing, in the photos' pixels.
Placement placement_of(const Tables& tables, const Pose& pose, const std::int16_t* y);

// Sets the result's x, y, scale and roll, as far as the manifold measures them.
void place(Result& result, const Tables& tables, const Displacement& by, const Pixels& frame);

// Frame pixels for each of the object's photos' pixels, at a fixed station.
Point stretch_of(const Object& object, const Pixels& frame);

} // namespace eigenpose::detail
