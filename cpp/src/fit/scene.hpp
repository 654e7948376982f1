// A frame as a fit sees it: in the photos' pixels, with no value where the model's mask hides it.
#pragma once

#include "image/resample.hpp"
#include "model/catalogue.hpp"

namespace eigenpose::detail {

// The cells of a model's region that it uses.
struct Mask {
  const std::uint8_t* used;
  int side;
  Window region; // in shares of the frame
};

// Coordinates count from the top left corner, so pixel centres are at halves.
struct Scene {
  Pixels pixels;
  Window extent; // that the pixels cover
  const Mask* mask = nullptr;

  [[nodiscard]] double pixel_width() const { return (extent.right - extent.left) / pixels.width; }
  [[nodiscard]] double pixel_height() const { return (extent.bottom - extent.top) / pixels.height; }

  // Fills the grid from a window. Outside the extent, the border repeats.
  void read(Resampler& resampler, const Window& window, const Grid& grid) const;
};

// A smoothed part of a scene, with a border of pixels that have no value.
class Patch {
public:
  // The standard deviation of its blur, once sampled, in its own pixels.
  static constexpr float kBlur = 0.87F;

  Patch(const Kernels& kernels, int most_side, int most_planes);

  // Returns false if too little of the window lies in the scene.
  bool cut(const Scene& scene, Window window, double pixel, int planes);

  // Whether the last cut, which was of the same pixels, would do in place of such a one.
  [[nodiscard]] bool serves(const Scene& scene, const Window& window, double pixel,
                            int planes) const;

  [[nodiscard]] Picture plane(int which);

  // The sampling that puts cell (u, v) at (x + a u + b v, y - b u + a v) in the scene.
  [[nodiscard]] Sampling sampling(float x, float y, float a, float b) const;

private:
  const Kernels* kernels_;
  Resampler resampler_;
  int most_side_;
  Buffer<float> rough_, smooth_;
  Window extent_{}, window_{};
  double pixel_ = 0;
  int planes_ = 0, width_ = 0, height_ = 0, pitch_ = 0;
};

} // namespace eigenpose::detail
