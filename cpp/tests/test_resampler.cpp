// The resampler gives exact means for any rectangle of cells, and writes only where it may.
#include <algorithm>
#include <cmath>
#include <random>

#include "check.hpp"
#include "image/resample.hpp"

using namespace eigenpose::detail;

namespace {

constexpr float kUntouched = -12345;

// How much of [from, to) each pixel covers, with the end pixels reaching outwards for ever.
double cover(int pixel, int pixels, double from, double to) {
  const double low = pixel == 0 ? from : std::max<double>(pixel, from);
  const double high = pixel == pixels - 1 ? to : std::min<double>(pixel + 1, to);
  return std::max(high - low, 0.0) / (to - from);
}

template <class T> double mean_of(const Pixels& pixels, const Window& cell, int plane) {
  constexpr double kMixes[3][3] = {{0.25, 0.5, 0.25}, {0.5, 0, -0.5}, {-0.25, 0.5, -0.25}};
  const auto at = [](double place, int count) { return std::clamp(int(place), 0, count - 1); };
  double mean = 0;
  for (int y = at(cell.top, pixels.height); y <= at(cell.bottom, pixels.height); ++y) {
    for (int x = at(cell.left, pixels.width); x <= at(cell.right, pixels.width); ++x) {
      const double share = cover(x, pixels.width, cell.left, cell.right) *
                           cover(y, pixels.height, cell.top, cell.bottom);
      for (int channel = 0; channel < 3; ++channel) {
        const std::uint8_t* sample = pixels.data + y * pixels.row_stride +
                                     x * pixels.column_stride +
                                     channel % pixels.channels * pixels.channel_stride;
        mean += share * kMixes[plane][channel] * *reinterpret_cast<const T*>(sample);
      }
    }
  }
  return mean;
}

template <class T>
void check_grid(Resampler& resampler, const Pixels& pixels, const Window& window, int width,
                int height) {
  const Index written = round_up(width, kMaxLanes);
  const Index pitch = written + 3;
  std::vector<float> cells(3 * pitch * (height + 1), kUntouched);
  resampler.resample(pixels, window, {cells.data(), width, height, 3, pitch, pitch * (height + 1)});
  const double across = (window.right - window.left) / width;
  const double down = (window.bottom - window.top) / height;
  double worst = 0;
  for (Index i = 0; i < Index(cells.size()); ++i) {
    const Index x = i % pitch;
    const Index y = i / pitch % (height + 1);
    const double left = window.left + across * double(x);
    const double top = window.top + down * double(y);
    if (y == height || x >= written) {
      CHECK(cells[i] == kUntouched);
    } else if (x < width) {
      const double error =
          std::abs(cells[i] - mean_of<T>(pixels, {left, top, left + across, top + down},
                                         int(i / pitch / (height + 1))));
      worst = error <= worst || std::isnan(worst) ? worst : error;
    }
  }
  CHECK_NEAR(worst, 0, 0.002);
}

template <class T> void check_samples(Sample sample) {
  std::mt19937 random(sizeof(T)); // NOLINT(bugprone-random-generator-seed): it must repeat
  const auto up_to = [&](int most) { return 1 + int(random() % most); };
  Resampler resampler(active_kernels());
  for (int trial = 0; trial < 96; ++trial) {
    about("trial " + std::to_string(trial) + " with samples of " + std::to_string(sizeof(T)));
    const int samples = up_to(4);
    const int width = up_to(trial % 3 == 0 ? 3000 : 60);
    const int height = up_to(trial % 3 == 0 ? 8 : 60);
    std::vector<T> image(Index{width} * height * samples);
    std::generate(image.begin(), image.end(), [&] { return T(random() % 256); });
    const Index step = Index{sizeof(T)} * samples;
    Pixels pixels = {reinterpret_cast<const std::uint8_t*>(image.data()),
                     width,
                     height,
                     samples < 3 ? 1 : 3,
                     width * step,
                     step,
                     sizeof(T),
                     sample,
                     false,
                     samples};
    if (trial % 4 >= 2) {
      pixels.data += (width - 1) * step;
      pixels.column_stride = -step;
    }
    if (trial % 2 == 1) {
      std::swap(pixels.width, pixels.height);
      std::swap(pixels.row_stride, pixels.column_stride);
    }
    const auto margin = [&] { return up_to(600) / 1000.0 - 0.2; };
    const Window window = window_of({margin(), margin(), 1 - margin(), 1 - margin()}, pixels);
    const int longer = up_to(trial % 5 == 0 ? 20'000 : 300);
    const int shorter = up_to(trial % 5 == 0 ? 2 : 20);
    const bool wide = up_to(2) == 1;
    check_grid<T>(resampler, pixels, window, wide ? longer : shorter, wide ? shorter : longer);
  }
}

} // namespace

void run() {
  check_samples<std::uint8_t>(Sample::u8);
  check_samples<std::uint16_t>(Sample::u16);
  check_samples<float>(Sample::f32);
  check_samples<double>(Sample::f64);
}
