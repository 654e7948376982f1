#include "image/resample.hpp"

#include <algorithm>
#include <cstdlib>

namespace eigenpose::detail {

Resampler::Resampler(const Kernels& kernels)
    : kernels_(&kernels), bands_(Index{kernels.lanes} * kBandPitch),
      columns_(Index{kernels.lanes} * kStripSamples), sums_(Index{3} * kTileCells * kernels.lanes),
      rows_(sizeof(double) * kGatheredRows * kStripSamples) {}

// The kernel is fast along rows that run forwards in memory, so other views are read as they lie.
void Resampler::resample(const Pixels& pixels, const Window& window, const Grid& grid) {
  Pixels lying = pixels;
  Window part = window;
  const bool transposed = std::abs(pixels.row_stride) < std::abs(pixels.column_stride);
  if (transposed) {
    std::swap(lying.width, lying.height);
    std::swap(lying.row_stride, lying.column_stride);
    part = {window.top, window.left, window.bottom, window.right};
  }
  const bool mirrored = lying.column_stride < 0;
  if (mirrored) {
    lying.data += (lying.width - 1) * lying.column_stride;
    lying.column_stride = -lying.column_stride;
    part = {lying.width - part.right, part.top, lying.width - part.left, part.bottom};
  }
  Grid out = grid;
  if (mirrored && transposed) {
    out.cells += (grid.height - 1) * grid.pitch;
    out.pitch = -grid.pitch;
  }
  kernels_->resample(lying, part, out, transposed,
                     {bands_.data(), columns_.data(), sums_.data(), rows_.data()});
  for (Index plane = 0; mirrored && !transposed && plane < grid.planes; ++plane) {
    for (Index y = 0; y < grid.height; ++y) {
      float* const row = grid.cells + plane * grid.plane_pitch + y * grid.pitch;
      std::reverse(row, row + grid.width);
    }
  }
}

} // namespace eigenpose::detail
