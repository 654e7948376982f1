// Which pixels lie under a cell. The functions are static for the reason that kernels.hpp gives.
#pragma once

namespace eigenpose::detail {

// The pixels from `first` to `last` that lie under a cell. Those between them lie wholly under it.
struct Span {
  int first, last;
  float first_weight, last_weight; // last_weight is 0 when there is one pixel
};

// Cells side by side along a row or a column of `pixels` pixels.
struct Axis {
  double start, length; // of the first cell, in pixels
  int cells, pixels;
};

static inline int pixel_at(const Axis& axis, double place) {
  const double inside = place > 0 ? place : 0;
  return static_cast<int>(inside < axis.pixels - 1 ? inside : axis.pixels - 1);
}

// The pixels at the ends weigh for whatever lies beyond them.
static inline Span span_of(const Axis& axis, int cell) {
  // The tolerance keeps an edge that rounding has nudged from touching one more pixel.
  constexpr double kSlack = 1e-7;
  const double from = axis.start + axis.length * cell;
  const double to = from + axis.length;
  const int first = pixel_at(axis, from + kSlack);
  const int last = pixel_at(axis, to - kSlack);
  if (last <= first) {
    return {first, first, static_cast<float>(axis.length), 0};
  }
  return {first, last, static_cast<float>(first + 1 - from), static_cast<float>(to - last)};
}

} // namespace eigenpose::detail
