// From the matches that a search found to a result: how sure, and whether to answer at all.
#pragma once

#include "eigenpose/eigenpose.hpp"
#include "model/catalogue.hpp"
#include "search/match.hpp"

namespace eigenpose::detail {

class Judge {
public:
  // `fit` says which of an object's calibrations the matches are measured by.
  Judge(const Catalogue& catalogue, Calibration Object::* fit) : catalogue_(catalogue), fit_(fit) {}

  // The best of the matches, of which there is at least one. It keeps its index and angle even if
  // its status is unknown.
  Result verdict(Matches& matches) const;

  // The best distinct matches, best first. Sorts the matches.
  std::size_t rank(Matches& matches, Result* results, std::size_t capacity) const;

  // The best other explanation that fits nearly as well as `best`, or null.
  const Match* rival(const Match& best, Matches& matches) const;

  [[nodiscard]] double angle_of(const Match& match) const;

private:
  [[nodiscard]] Result describe(const Match& match) const;
  [[nodiscard]] bool distinct(const Match& a, const Match& b) const;

  const Catalogue& catalogue_;
  Calibration Object::* fit_;
};

const Match& best_of(Matches& matches);

} // namespace eigenpose::detail
