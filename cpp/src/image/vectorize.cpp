#include "image/vectorize.hpp"

#include <algorithm>
#include <cstdlib>
#include <string>

#include "eigenpose/eigenpose.hpp"
#include "model/file.hpp"

namespace eigenpose::detail {
namespace {

constexpr Index kMinSide = 4;
constexpr Index kMaxPixels = 134'217'728;

int pitch_for(int side) { return round_up(side, 2 * kMaxLanes); }

// The kernels are fast along rows that run forwards in memory. Other views are resampled as they
// lie, and the small grid is turned afterwards.
struct Forwards {
  Forwards(const Pixels& given, const Window& given_region)
      : pixels(given), region(given_region),
        transposed(std::abs(given.row_stride) < std::abs(given.column_stride)),
        mirrored((transposed ? given.row_stride : given.column_stride) < 0) {
    if (transposed) {
      std::swap(pixels.width, pixels.height);
      std::swap(pixels.row_stride, pixels.column_stride);
      region = {region.top, region.left, region.bottom, region.right};
    }
    if (mirrored) {
      pixels.data += (pixels.width - 1) * pixels.column_stride;
      pixels.column_stride = -pixels.column_stride;
      region = {1 - region.right, region.top, 1 - region.left, region.bottom};
    }
  }

  void turn_back(const Grid& grid) const {
    const Index pitch = grid.pitch;
    for (float* plane = grid.cells; plane < grid.cells + grid.planes * pitch * pitch;
         plane += pitch * pitch) {
      for (Index row = 0; mirrored && row < grid.side; ++row) {
        std::reverse(plane + row * pitch, plane + row * pitch + grid.side);
      }
      for (Index row = 0; transposed && row < grid.side; ++row) {
        for (Index column = 0; column < row; ++column) {
          std::swap(plane[row * pitch + column], plane[column * pitch + row]);
        }
      }
    }
  }

  Pixels pixels;
  Window region;
  bool transposed, mirrored;
};

bool is_usual(const Pixels& pixels) {
  return pixels.width == 4 * kUsualSide && pixels.height == 4 * kUsualSide &&
         pixels.sample == Sample::u8 && pixels.channels == 1 && pixels.column_stride == 1;
}

[[noreturn]] void refuse_size(Index width, Index height) {
  throw Error(ErrorCode::bad_frame,
              "the image is " + std::to_string(width) + " wide and " + std::to_string(height) +
                  " high, which is " +
                  (std::min(width, height) < kMinSide
                       ? "empty or too small: each side needs at least 4 pixels"
                       : "too large: the limit is 134,217,728 pixels; scale it down"));
}

} // namespace

void check_size(Index width, Index height) {
  if (std::min(width, height) < kMinSide || std::max(width, height) > kMaxPixels ||
      std::int64_t{width} * height > kMaxPixels) {
    refuse_size(width, height);
  }
}

Resampler::Resampler(const Kernels& kernels, int side, int planes)
    : kernels_(&kernels), cells_(Index{pitch_for(side)} * pitch_for(side) * planes),
      bands_(Index{kernels.lanes} * kBandPitch), columns_(Index{kernels.lanes} * kStripSamples),
      sums_(Index{3} * pitch_for(side) * kernels.lanes),
      rows_(sizeof(double) * kGatheredRows * kStripSamples),
      grid_{cells_.data(), side, pitch_for(side), planes} {}

const Grid& Resampler::resample_as_it_lies(const Pixels& pixels, const Window& region) {
  const Window window = {region.left * pixels.width, region.top * pixels.height,
                         region.right * pixels.width, region.bottom * pixels.height};
  kernels_->resample(pixels, window, grid_,
                     {bands_.data(), columns_.data(), sums_.data(), rows_.data()});
  return grid_;
}

const Grid& Resampler::resample(const Pixels& pixels, const Window& region) {
  Forwards lying(pixels, region);
  lying.turn_back(resample_as_it_lies(lying.pixels, lying.region));
  return grid_;
}

View::View(int resolution, int planes, const Window& region, const std::uint8_t* mask)
    : resolution_(resolution), planes_(planes), region_(region),
      usual_(2 * resolution == kUsualSide && planes == 1 && region.right - region.left == 1 &&
             region.bottom - region.top == 1),
      keep_(padded_cells()), grey_(padded_cells()) {
  const int plane = resolution * resolution;
  for (int cell = 0; cell < cells(); ++cell) {
    keep_[cell] = mask[cell % plane] != 0 ? 1 : 0;
  }
  std::copy_n(keep_.begin(), plane, grey_.begin());
  const auto used = std::count(grey_.begin(), grey_.end(), 1.0F);
  require(used > 0, "its mask leaves nothing");
  grey_share_ = 1 / static_cast<float>(used);
}

Vectorizer::Vectorizer(const Kernels& kernels, const View& view)
    : kernels_(&kernels), view_(&view), resampler_(kernels, 2 * view.resolution_, view.planes_),
      lines_(Index{view.resolution_ + 1} * (pitch_for(2 * view.resolution_) + kMaxLanes)),
      cells_(view.padded_cells() + kMaxLanes) {}

bool Vectorizer::vectorize(const Pixels& pixels, std::int16_t* unit) {
  const View& view = *view_;
  const Forwards lying(pixels, view.region_);
  Upcoming upcoming{};
  if (view.usual_ && is_usual(lying.pixels)) {
    upcoming = {pixels.next, 0, lying.pixels.row_stride};
    kernels_->shrink_usual(lying.pixels.data, lying.pixels.row_stride, lines_.data(), cells_.data(),
                           upcoming);
  } else {
    kernels_->halve(resampler_.resample_as_it_lies(lying.pixels, lying.region), lines_.data(),
                    cells_.data());
  }
  lying.turn_back({cells_.data(), view.resolution_, view.resolution_, view.planes_});
  // The padding may hold a NaN from an earlier frame, which a zero weight would not remove.
  std::fill(cells_.data() + view.cells(), cells_.data() + view.padded_cells(), 0.0F);
  const Contrast contrast =
      kernels_->normalize(cells_.data(), view.keep_.data(), view.grey_.data(), view.grey_share_,
                          view.padded_cells(), upcoming, unit);
  if (contrast == Contrast::not_finite) {
    throw Error(ErrorCode::bad_frame, "the image has pixels that are NaN, infinite or beyond 1e17");
  }
  return contrast == Contrast::some;
}

} // namespace eigenpose::detail
