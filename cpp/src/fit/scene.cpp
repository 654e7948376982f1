#include "fit/scene.hpp"

#include <limits>

namespace eigenpose::detail {
namespace {

constexpr float kNoValue = std::numeric_limits<float>::quiet_NaN();

Window within(const Window& window, const Window& bounds) {
  return {std::max(window.left, bounds.left), std::max(window.top, bounds.top),
          std::min(window.right, bounds.right), std::min(window.bottom, bounds.bottom)};
}

bool contains(const Window& outer, const Window& inner) {
  return outer.left <= inner.left && outer.top <= inner.top && outer.right >= inner.right &&
         outer.bottom >= inner.bottom;
}

} // namespace

void Scene::read(Resampler& resampler, const Window& window, const Grid& grid) const {
  const Window in_pixels = {
      (window.left - extent.left) / pixel_width(), (window.top - extent.top) / pixel_height(),
      (window.right - extent.left) / pixel_width(), (window.bottom - extent.top) / pixel_height()};
  resampler.resample(pixels, in_pixels, grid);
  if (mask == nullptr) {
    return;
  }
  // Where the middles of the grid's cells lie along one side of the mask: the first, and the step.
  const auto along = [&](double from, double to, int cells, int size, double start, double end) {
    const double rate = mask->side / (end - start);
    const double step = (to - from) / cells / size * rate;
    return std::pair((from / size - start) * rate + step / 2, step);
  };
  const Window& region = mask->region;
  const auto across =
      along(in_pixels.left, in_pixels.right, grid.width, pixels.width, region.left, region.right);
  const auto down =
      along(in_pixels.top, in_pixels.bottom, grid.height, pixels.height, region.top, region.bottom);
  const auto cell = [side = mask->side](const std::pair<double, double>& line, Index i) {
    const double at = line.first + line.second * static_cast<double>(i);
    return at >= 0 && at < side ? static_cast<int>(at) : -1;
  };
  for (Index y = 0; y < grid.height; ++y) {
    const int row = cell(down, y);
    for (Index x = 0; x < grid.width; ++x) {
      const int column = cell(across, x);
      const bool hidden = row < 0 || column < 0 || mask->used[row * mask->side + column] == 0;
      for (Index plane = 0; hidden && plane < grid.planes; ++plane) {
        grid.cells[plane * grid.plane_pitch + y * grid.pitch + x] = kNoValue;
      }
    }
  }
}

Patch::Patch(const Kernels& kernels, int most_side, int most_planes)
    : kernels_(&kernels), resampler_(kernels), most_side_(most_side),
      rough_(Index{round_up(most_side + 2, kMaxLanes)} * (most_side + 4) * most_planes),
      smooth_(rough_.size()) {}

bool Patch::cut(const Scene& scene, Window window, double pixel, int planes) {
  window = within(window, scene.extent);
  planes_ = 0;
  // Enlarging a scene would only show the edges of its pixels.
  const double across = (window.right - window.left) / std::max(pixel, scene.pixel_width());
  const double down = (window.bottom - window.top) / std::max(pixel, scene.pixel_height());
  if (!(across >= 3 && down >= 3)) {
    return false;
  }
  extent_ = scene.extent;
  window_ = window;
  pixel_ = pixel;
  planes_ = planes;
  width_ = static_cast<int>(std::min<double>(across + 0.5, most_side_));
  height_ = static_cast<int>(std::min<double>(down + 0.5, most_side_));
  pitch_ = round_up(width_ + 2, kMaxLanes);
  const Index plane_pitch = Index{pitch_} * height_;
  float* const rough = &rough_[kMaxLanes];
  scene.read(resampler_, window, {rough, width_, height_, planes, pitch_, plane_pitch});
  for (int which = 0; which < planes; ++which) {
    const Picture whole = plane(which);
    kernels_->fit.smooth({rough + which * plane_pitch, width_, height_, pitch_},
                         {whole.pixels + pitch_ + 1, width_, height_, pitch_});
    std::fill_n(whole.pixels, whole.width, kNoValue);
    std::fill_n(whole.pixels + Index{height_ + 1} * pitch_, whole.width, kNoValue);
    for (Index y = 1; y <= height_; ++y) {
      whole.pixels[y * pitch_] = whole.pixels[y * pitch_ + width_ + 1] = kNoValue;
    }
  }
  return true;
}

bool Patch::serves(const Scene& scene, const Window& window, double pixel, int planes) const {
  constexpr double kAlike = 0.1; // a fit makes up for so much more or less blur
  return planes <= planes_ && std::abs(pixel - pixel_) < kAlike * pixel_ &&
         contains(extent_, scene.extent) && contains(scene.extent, extent_) &&
         contains(window_, within(window, scene.extent));
}

Picture Patch::plane(int which) {
  // The first pixel inside the border is aligned.
  return {&smooth_[kMaxLanes - 1 + Index{which} * pitch_ * (height_ + 2)], width_ + 2, height_ + 2,
          pitch_};
}

Sampling Patch::sampling(float x, float y, float a, float b) const {
  const auto across = static_cast<float>(width_ / (window_.right - window_.left));
  const auto down = static_cast<float>(height_ / (window_.bottom - window_.top));
  return {(x - static_cast<float>(window_.left)) * across + 0.5F,
          a * across,
          b * across,
          (y - static_cast<float>(window_.top)) * down + 0.5F,
          -b * down,
          a * down,
          1,
          0};
}

} // namespace eigenpose::detail
