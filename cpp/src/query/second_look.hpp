// Checking an answer that is not clear-cut against the drawn view, at a fixed station.
#pragma once

#include "fit/verdict.hpp"
#include "query/tables.hpp"

namespace eigenpose::detail {

class SecondLook {
public:
  explicit SecondLook(const Tables& tables);

  // Fits the best match and its rivals. `y` is the frame's point. `rival` gets the runner-up, if
  // the answer is contested.
  Result check(const Pixels& frame, const std::int16_t* y, const Match& best, Matches& matches,
               Result& rival);

private:
  const Tables* tables_;
  Fitter fitter_;
  Fits fits_;
};

} // namespace eigenpose::detail
