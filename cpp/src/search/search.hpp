// From starts on the curves to matches.
#pragma once

#include "search/manifolds.hpp"

namespace eigenpose::detail {

// A place on a curve that the shortlist or a circle map proposes.
struct Start {
  int curve;
  float position;  // in knots
  float overshoot; // degrees by which a circle map's angle lies past the end of the curve
  bool screened;   // whether a poor score at the nearest knot rules it out
};

struct Starts {
  const Start* first;
  int count;

  [[nodiscard]] const Start* begin() const { return first; }
  [[nodiscard]] const Start* end() const { return first + count; }
};

// The local minima below the starts that may be the best or its rival, within a budget of knots.
void descend_from(Starts starts, const Manifolds& manifolds, Manifolds::Probe probe,
                  Matches& matches);

// The matches at the very starts: all, or those that may be the best or its rival.
void evaluate_at(Starts starts, bool keep_all, const Manifolds& manifolds, Manifolds::Probe probe,
                 Matches& matches);

// Every local minimum along every curve, or along one object's.
void search_exhaustively(const Manifolds& manifolds, Manifolds::Probe probe, int object,
                         Matches& matches);

} // namespace eigenpose::detail
