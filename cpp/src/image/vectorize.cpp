#include "image/vectorize.hpp"

#include <algorithm>
#include <string>

#include "eigenpose/eigenpose.hpp"
#include "model/file.hpp"

namespace eigenpose::detail {
namespace {

constexpr Index kMinSide = 4;
constexpr Index kMaxPixels = 134'217'728;

int pitch_for(int side) { return round_up(side, 2 * kMaxLanes); }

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

EIGENPOSE_HOT void check_size(Index width, Index height) {
  if (std::min(width, height) < kMinSide || std::max(width, height) > kMaxPixels ||
      std::int64_t{width} * height > kMaxPixels) {
    refuse_size(width, height);
  }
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
    : kernels_(&kernels), view_(&view),
      shrinker_(kernels, view.resolution_, view.planes_, view.region_), resampler_(kernels),
      fine_(Index{pitch_for(2 * view.resolution_)} * 2 * view.resolution_ * view.planes_),
      lines_(Index{view.resolution_ + 1} * (pitch_for(2 * view.resolution_) + kMaxLanes)),
      cells_(view.padded_cells() + kMaxLanes) {}

EIGENPOSE_HOT bool Vectorizer::vectorize(const Pixels& pixels, std::int16_t* unit) {
  const View& view = *view_;
  Upcoming upcoming{};
  float rounding = 0;
  if (view.usual_ && is_usual(pixels)) {
    upcoming = {pixels.next, 0, pixels.row_stride};
    kernels_->shrink_usual(pixels.data, pixels.row_stride, lines_.data(), cells_.data(), upcoming);
  } else if (shrinker_.shrink(pixels, cells_.data())) {
    rounding = shrinker_.rounding();
  } else {
    const int side = 2 * view.resolution_;
    const Index pitch = pitch_for(side);
    const Grid fine = {fine_.data(), side, side, view.planes_, pitch, pitch * side};
    resampler_.resample(pixels, window_of(view.region_, pixels), fine);
    kernels_->halve(fine, lines_.data(), cells_.data());
  }
  // The padding may hold a NaN from an earlier frame, which a zero weight would not remove.
  std::fill(cells_.data() + view.cells(), cells_.data() + view.padded_cells(), 0.0F);
  const Contrast contrast =
      kernels_->normalize(cells_.data(), view.keep_.data(), view.grey_.data(), view.grey_share_,
                          view.padded_cells(), rounding, upcoming, unit);
  if (contrast == Contrast::not_finite) {
    throw Error(ErrorCode::bad_frame, "the image has pixels that are NaN, infinite or beyond 1e17");
  }
  return contrast == Contrast::some;
}

} // namespace eigenpose::detail
