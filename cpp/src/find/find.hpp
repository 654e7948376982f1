// Every known object in a whole frame.
#pragma once

#include "find/pursuit.hpp"
#include "query/tables.hpp"

namespace eigenpose::detail {

constexpr double kLeastScale = 0.25, kMostScale = 16; // that `find` may be asked for

// The memory that finding writes, for frames up to a size. It serves one query at a time.
class Finder {
public:
  // Throws ErrorCode::bad_model for a model without drawings, and bad_frame for a size past the
  // limit. The first finder of a model builds its templates.
  Finder(const Tables& tables, int most_width, int most_height);

  [[nodiscard]] bool holds(int width, int height) const {
    return width <= most_width_ && height <= most_height_;
  }

  // Writes the best results first, and returns how many. `region` is in the frame's pixels. Throws
  // ErrorCode::bad_argument for an empty scale range or a region outside the frame, and bad_frame
  // for a frame that the finder does not hold. Allocates nothing otherwise.
  std::size_t find(const Pixels& frame, const Quarry& quarry, const Window& region, Result* results,
                   std::size_t capacity);

private:
  struct Found {
    Fit fit;
    Result result;
    float cost; // of its lead
  };

  void check(const Pixels& frame, const Quarry& quarry, const Window& region) const;
  [[nodiscard]] bool outshone(const Lead& lead);
  [[nodiscard]] bool taken(const Placement& place);

  const Tables* tables_;
  int most_width_, most_height_;
  Scan scan_;
  Pursuit pursuit_;
  Leads leads_;
  List<Found> found_;
};

} // namespace eigenpose::detail
