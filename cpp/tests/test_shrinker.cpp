// The shrinker agrees with exact resampling and halving, also where it skips rows.
#include <algorithm>
#include <cmath>
#include <random>

#include "check.hpp"
#include "image/vectorize.hpp"

using namespace eigenpose::detail;

namespace {

// NOLINTNEXTLINE(bugprone-random-generator-seed,bugprone-throwing-static-*): it must repeat
std::mt19937 dice(1);

int between(int low, int high) { return low + int(dice() % (high - low + 1)); }

template <class T> struct Image {
  template <class Level> Image(int width, int height, int samples, Level level) {
    for (int y = 0; y < height; ++y) {
      for (int i = 0; i < width * samples; ++i) {
        levels.push_back(static_cast<T>(level(i / samples, y)));
      }
    }
    levels.shrink_to_fit();
    const Index step = Index{sizeof(T)} * samples;
    pixels = {reinterpret_cast<const std::uint8_t*>(levels.data()),
              width,
              height,
              samples < 3 ? 1 : 3,
              width * step,
              step,
              sizeof(T),
              sizeof(T) == 1 ? Sample::u8 : Sample::u16,
              width % 2 == 0,
              samples};
  }

  std::vector<T> levels;
  Pixels pixels{};
};

struct Errors {
  double worst = 0, typical = 0; // levels; the second is a root mean square
};

Errors errors_of(const Pixels& pixels, int resolution = 16, int planes = 1,
                 const Window& region = {0, 0, 1, 1}) {
  const int side = 2 * resolution;
  const int count = planes * resolution * resolution;
  const Index pitch = round_up(side, 2 * kMaxLanes);
  std::vector<float> fine(planes * pitch * side), lines((resolution + 1) * (pitch + kMaxLanes));
  std::vector<float> exact(count + kMaxLanes), found(count + kMaxLanes);
  const Grid grid = {fine.data(), side, side, planes, pitch, pitch * side};
  Resampler(active_kernels()).resample(pixels, window_of(region, pixels), grid);
  active_kernels().halve(grid, lines.data(), exact.data());
  CHECK(Shrinker(active_kernels(), resolution, planes, region).shrink(pixels, found.data()));
  Errors errors;
  for (int i = 0; i < count; ++i) {
    errors.worst = std::max<double>(errors.worst, std::abs(found[i] - exact[i]));
    errors.typical += std::pow(found[i] - exact[i], 2) / count;
  }
  errors.typical = std::sqrt(errors.typical);
  return errors;
}

template <class T> void check_every_row_read() {
  const int top = std::numeric_limits<T>::max();
  for (int trial = 0; trial < 120; ++trial) {
    about("trial " + std::to_string(trial) + " with samples of " + std::to_string(sizeof(T)));
    const int resolution = trial % 2 == 0 ? 16 : between(4, 40);
    const int least = 4 * resolution + 128;
    const int samples = between(1, 4);
    // Every third frame is seen whole, and half of those have whole cells.
    const int unit = trial % 6 < 3 ? 2 * resolution : 1;
    const int width =
        between(least, trial % 8 == 0 ? 16384 / samples / int(sizeof(T)) : 400) / unit * unit;
    const int height = between(4 * resolution, trial % 8 == 1 ? 63 * resolution : 8 * resolution);
    // A saturated quarter would overflow any narrow sum.
    const Image<T> image(width, height, samples, [&](int x, int y) {
      return 2 * x < width && 2 * y < height ? top : between(0, top);
    });
    const auto margin = [&] { return trial % 3 == 0 ? 0 : between(0, 240) / 1000.0; };
    const Errors errors = errors_of(image.pixels, resolution, 1 + 2 * between(0, 1),
                                    {margin(), margin(), 1 - margin(), 1 - margin()});
    CHECK_NEAR(errors.worst / top, 0, 3e-4);
    CHECK_NEAR(errors.typical / top, 0, 6e-5);
  }
}

void check_skipped_rows() {
  for (const int height : {1024, 1080, 2160}) {
    const auto errors = [&](auto level) {
      return errors_of(Image<std::uint8_t>(1024, height, 1, level).pixels);
    };
    about(std::to_string(height) + " rows");
    // Noise with a standard deviation of 23.
    CHECK_NEAR(errors([](int, int) { return between(88, 168); }).typical, 0, 0.5);
    CHECK_NEAR(errors([&](int, int y) { return 255 * y / height; }).worst, 0, 255.0 / height);
    for (int power = 0; power < 29; ++power) {
      const double pitch = 2 * std::pow(1.11, power);
      about("stripes of " + std::to_string(pitch) + " in " + std::to_string(height) + " rows");
      const auto stripes = [&](int, int y) { return 128 + 20 * std::cos(6.2831853 * y / pitch); };
      CHECK_NEAR(errors(stripes).typical, 0, 4);
    }
  }
}

void check_blank_frames() {
  const std::vector<std::uint8_t> mask(256, 1);
  const View view(16, 1, {0, 0.021, 1, 0.99}, mask.data());
  Vectorizer vectorizer(active_kernels(), view);
  std::vector<std::int16_t> unit(view.padded_cells());
  for (int level = 0; level < 255; ++level) {
    about("a flat level of " + std::to_string(level));
    const int width = level % 2 == 0 ? 128 : between(70, 200);
    const int height = between(40, 700);
    const auto flat = [&](int, int) { return level; };
    const auto faint = [&](int x, int) { return level + 2 * x / width; };
    CHECK(!vectorizer.vectorize(Image<std::uint8_t>(width, height, 3, flat).pixels, unit.data()));
    CHECK(!vectorizer.vectorize(Image<std::uint16_t>(width, height, 1, flat).pixels, unit.data()));
    CHECK(vectorizer.vectorize(Image<std::uint8_t>(width, height, 1, faint).pixels, unit.data()));
  }
}

} // namespace

void run() {
  check_every_row_read<std::uint8_t>();
  check_every_row_read<std::uint16_t>();
  check_skipped_rows();
  check_blank_frames();
}
