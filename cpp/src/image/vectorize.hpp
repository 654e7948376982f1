// From pixels to a unit vector: area resampling, a low-pass halving, and normalisation.
#pragma once

#include <cstddef>

#include "image/resample.hpp"
#include "image/shrink.hpp"
#include "memory/hot.hpp"

namespace eigenpose::detail {

constexpr int kMinResolution = 4;
constexpr int kMaxResolution = kMaxSide / 2;

// Throws ErrorCode::bad_frame unless the image has a size that can be read.
void check_size(Index width, Index height);

// How a model sees a frame.
class View {
public:
  View() = default;
  // `mask` has resolution^2 entries: 1 for a cell that is used, and 0 for one that is left out.
  View(int resolution, int planes, const Window& region, const std::uint8_t* mask);

  [[nodiscard]] int cells() const { return resolution_ * resolution_ * planes_; }
  [[nodiscard]] int padded_cells() const { return round_up(cells(), 2 * kMaxLanes); }
  [[nodiscard]] int planes() const { return planes_; }
  [[nodiscard]] int resolution() const { return resolution_; }
  // In fractions of a frame's width and height.
  [[nodiscard]] const Window& region() const { return region_; }

private:
  friend class Vectorizer;
  int resolution_ = 0;
  int planes_ = 0;
  Window region_{};
  bool usual_ = false; // the whole frame in grey, at the default resolution
  Buffer<float> keep_, grey_;
  float grey_share_ = 0;
};

// The memory for vectorizing through one view.
class Vectorizer {
public:
  Vectorizer(const Kernels& kernels, const View& view);

  // Writes padded_cells() of a unit vector in fixed point, which gain and offset do not change.
  // False for a frame without contrast. Throws ErrorCode::bad_frame if a pixel is not finite.
  bool vectorize(const Pixels& pixels, std::int16_t* unit);

  void list(HotMemory& hot) const { hot.add(lines_, cells_, view_->keep_, view_->grey_); }

private:
  const Kernels* kernels_;
  const View* view_;
  Shrinker shrinker_;
  Resampler resampler_;
  Buffer<float> fine_, lines_, cells_;
};

} // namespace eigenpose::detail
