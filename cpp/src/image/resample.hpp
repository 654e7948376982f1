// Area resampling: the mean of the pixels under each cell of a grid.
#pragma once

#include "memory/buffer.hpp"
#include "simd/kernels.hpp"

namespace eigenpose::detail {

// Holds the memory for resampling at any size, so that no call allocates.
class Resampler {
public:
  explicit Resampler(const Kernels& kernels);

  // Reads every pixel under the window, and no other. It may write anything between a row's width
  // and the next multiple of kMaxLanes, and writes nothing else outside the grid's cells.
  void resample(const Pixels& pixels, const Window& window, const Grid& grid);

private:
  const Kernels* kernels_;
  Buffer<float> bands_, columns_, sums_;
  Buffer<std::uint8_t> rows_;
};

// The window for a region that is given in fractions of the image's width and height.
inline Window window_of(const Window& region, const Pixels& pixels) {
  return {region.left * pixels.width, region.top * pixels.height, region.right * pixels.width,
          region.bottom * pixels.height};
}

} // namespace eigenpose::detail
