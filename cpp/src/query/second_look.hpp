// Checking an answer that is not clear-cut against the drawn view, at a fixed station.
#pragma once

#include <optional>

#include "find/pursuit.hpp"
#include "query/tables.hpp"

namespace eigenpose::detail {

class SecondLook {
public:
  explicit SecondLook(const Tables& tables);

  // Fits the best match and its rivals. `y` is the frame's point. `rival` gets the runner-up, if
  // the answer is contested.
  Result check(const Pixels& frame, const std::int16_t* y, const Match& best, Matches& matches,
               Result& rival);

  // With `occlusion`: looks for an object of which a part is hidden, near where it was learned.
  Result uncover(const Pixels& frame, int object, Result& rival);

private:
  [[nodiscard]] Scene scene_of(const Pixels& frame, int object) const;

  const Tables* tables_;
  Fitter fitter_;
  Fits fits_;

  struct Hidden {
    Scan scan;
    Pursuit pursuit;
    Leads leads;
  };
  std::optional<Hidden> hidden_;
};

} // namespace eigenpose::detail
