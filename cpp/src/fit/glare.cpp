#include "fit/glare.hpp"

#include <limits>

namespace eigenpose::detail {

bool looks_burnt(const Drawing& drawing) {
  constexpr int kNearly = 8; // of 255, below a view's brightest ink
  constexpr int kParts = 5;  // a plateau covers more than one of this many parts of the object
  const Index stride = drawing.stride();
  Index bright = 0;
  Index all = 0;
  for (Index view = 0; view < Index(drawing.bytes.size()) / (stride * drawing.planes); ++view) {
    const std::uint8_t* const ink = drawing.view(view);
    const std::uint8_t* const opacity = ink + Drawing::opacity * stride;
    const int white = *std::max_element(ink, ink + stride) - kNearly;
    bright += std::count_if(ink, ink + stride, [&](int value) { return value >= white; });
    all += std::count_if(opacity, opacity + stride, [](int value) { return value > 127; });
  }
  return kParts * bright > all;
}

Glare::Glare(const Kernels& kernels) : resampler_(kernels), shades_(Index{kSide} * kSide) {}

const Mask* Glare::mask(const Scene& scene, const Window& region) {
  constexpr float kNearly = 0.02F; // of the range: a cell this near the brightest is burnt
  constexpr int kCore = 2;         // cells each way, that must all be burnt: a highlight is smaller
  constexpr int kRim = 3;          // cells that are hidden beyond those
  const auto& [left, top, right, bottom] = scene.extent;
  scene.read(resampler_,
             {left + region.left * (right - left), top + region.top * (bottom - top),
              left + region.right * (right - left), top + region.bottom * (bottom - top)},
             {shades_.data(), kSide, kSide, 1, kSide, 0});
  float darkest = std::numeric_limits<float>::max();
  float brightest = -darkest;
  for (std::size_t i = 0; i < used_.size(); ++i) {
    used_[i] = std::isnan(shades_[i]) ? 0 : 1;
    darkest = std::min(darkest, shades_[i]);
    brightest = std::max(brightest, shades_[i]);
  }
  const float white = brightest - kNearly * (brightest - darkest);
  const auto in_core = [&](int x, int y) {
    for (int row = std::max(y - kCore, 0); row <= std::min(y + kCore, kSide - 1); ++row) {
      const float* const shades = &shades_[Index{row} * kSide];
      if (!std::all_of(shades + std::max(x - kCore, 0), shades + std::min(x + kCore + 1, kSide),
                       [&](float shade) { return shade >= white; })) {
        return false;
      }
    }
    return true;
  };
  constexpr int kReach = kCore + kRim;
  bool any = false;
  for (int y = 0; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x) {
      if (!(shades_[y * kSide + x] >= white) || !in_core(x, y)) {
        continue;
      }
      any = true;
      for (int row = std::max(y - kReach, 0); row <= std::min(y + kReach, kSide - 1); ++row) {
        const auto half =
            static_cast<int>(std::sqrt(kReach * (kReach + 1) - (row - y) * (row - y)));
        std::uint8_t* const used = &used_[Index{row} * kSide];
        std::fill(used + std::max(x - half, 0), used + std::min(x + half + 1, kSide), 0);
      }
    }
  }
  mask_ = {used_.data(), kSide, region};
  return any ? &mask_ : nullptr;
}

} // namespace eigenpose::detail
