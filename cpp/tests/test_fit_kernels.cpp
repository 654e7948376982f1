// The kernels that fit and scan, against their definitions in plain double arithmetic.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <random>
#include <vector>

#include "check.hpp"
#include "memory/buffer.hpp"
#include "simd/kernels.hpp"

using namespace eigenpose::detail;

namespace {

using Floats = std::vector<float>;

constexpr double kRounding = 2e-5; // of float32, on values near 1
constexpr Light kLight = {1.2F, -0.1F, 0.3F, 0.004F, -0.007F, 0.2F, -0.1F, 0.003F, 0.02F};

// NOLINTNEXTLINE(bugprone-random-generator-seed,bugprone-throwing-static-*): it must repeat
std::mt19937 generator(1);

const FitKernels& kernels() { return active_kernels().fit; }

Floats noise(Index count) {
  Floats values(count);
  std::generate(values.begin(), values.end(),
                [] { return static_cast<float>(generator() % 1001) / 1000; });
  return values;
}

// Noise with one pixel that has no value, and none in the padding either.
struct Image {
  Image(int width, int height, int pitch)
      : memory(noise(Index{pitch} * height)), picture{memory.data(), width, height, pitch} {
    memory[Index{height / 2} * pitch + width / 2] = NAN;
    for (Index y = 0; y < height; ++y) {
      std::fill_n(memory.begin() + y * pitch + width, pitch - width, NAN);
    }
  }

  [[nodiscard]] double at(int x, int y) const {
    return memory[std::clamp(y, 0, picture.height - 1) * picture.pitch +
                  std::clamp(x, 0, picture.width - 1)];
  }

  Floats memory;
  Picture picture;
};

// A blob beside a frame that is like it, with a few cells that have no value.
struct Drawn {
  Drawn(int columns, int rows)
      : count(round_up(columns * rows, 2 * kMaxLanes)), u(count), v(count), ink(noise(count)),
        surround(count), slopes{noise(Index{2} * count), noise(Index{2} * count)},
        opacity(count + 2 * columns), seen(noise(count + 2 * columns)), expected(opacity) {
    cells = {columns,         count,
             u.data(),        v.data(),
             ink.data(),      &opacity[columns],
             surround.data(), {slopes[0].data(), slopes[1].data()},
             &seen[columns],  &expected[columns]};
    for (int i = 0; i < count; ++i) {
      const int y = i / columns, x = i % columns;
      u[i] = static_cast<float>(2 * x + 1 - columns) / 2;
      v[i] = static_cast<float>(2 * y + 1 - rows) / 2;
      const float inwards =
          static_cast<float>(std::min(columns, rows)) / 2 - std::hypot(u[i], v[i]);
      ink[i] *= opacity[columns + i] = std::clamp(inwards / 2, 0.0F, 1.0F);
      surround[i] = x > 0 && x < columns - 1 && y > 0 && y < rows - 1 ? (i % 7 > 0 ? 1 : 0.5F) : 0;
      cells.seen[i] = i % 41 == 20 ? NAN : ink[i] + cells.seen[i] / 4;
    }
    kernels().shade(cells, kLight);
  }

  int count;
  Floats u, v, ink, surround;
  std::array<Floats, 2> slopes;
  Floats opacity, seen, expected;
  Cells cells{};
};

// Central differences across and down, over two cells.
std::array<double, 2> gradient(const float* at, int columns) {
  return {double{at[1]} - at[-1], double{at[columns]} - at[-columns]};
}

std::array<double, 2> bend(const float* at, int columns) {
  return {at[1] + at[-1] - 2.0 * at[0], at[columns] + at[-columns] - 2.0 * at[0]};
}

double blurred(const float* at, int columns) {
  const auto [across, down] = bend(at, columns);
  return at[0] + kLight.blur_x * across + kLight.blur_y * down;
}

void check_blend_and_total(int length) {
  for (int count = 1; count <= 4; ++count) {
    std::vector<std::uint8_t> bytes(Index{count} * length);
    std::generate(bytes.begin(), bytes.end(), [] { return generator() % 256; });
    const Floats weights = noise(count);
    std::vector<const std::uint8_t*> runs(count);
    for (Index run = 0; run < count; ++run) {
      runs[run] = &bytes[run * length];
    }
    Floats out = noise(length);
    kernels().blend(runs.data(), weights.data(), count, length, out.data());
    double total = 0;
    for (int i = 0; i < length; ++i) {
      double sum = 0;
      for (int run = 0; run < count; ++run) {
        sum += double{weights[run]} * runs[run][i];
      }
      CHECK_NEAR(out[i], sum, 255 * kRounding);
      total += sum;
    }
    CHECK_NEAR(kernels().total(out.data(), length), total, total * kRounding);
  }
}

void check_sample(const Drawn& drawn) {
  const Image image(13, 11, 15);
  const Sampling map = {6.213F, 0.931F, 0.377F, 4.871F, -0.377F, 0.931F, 2, -0.5F};
  Floats out(drawn.count);
  kernels().sample(image.picture, map, drawn.cells, out.data());
  for (int i = 0; i < drawn.count; ++i) {
    // The last row and column are taken from a thousandth of a pixel away.
    const double x =
        std::clamp<double>(map.x + map.x_u * drawn.u[i] + map.x_v * drawn.v[i], 0, 11.999);
    const double y =
        std::clamp<double>(map.y + map.y_u * drawn.u[i] + map.y_v * drawn.v[i], 0, 9.999);
    double sum = 0;
    for (const int column : {static_cast<int>(x), static_cast<int>(x) + 1}) {
      for (const int row : {static_cast<int>(y), static_cast<int>(y) + 1}) {
        sum += (1 - std::abs(x - column)) * (1 - std::abs(y - row)) * image.at(column, row);
      }
    }
    CHECK_NEAR(out[i], sum * map.unit + map.level, kRounding);
  }
}

void check_shade(const Drawn& drawn) {
  const Cells& c = drawn.cells;
  for (int i = 0; i < c.count; ++i) {
    const double gain = kLight.gain + kLight.ramp_x * c.u[i] + kLight.ramp_y * c.v[i];
    CHECK_NEAR(c.expected[i],
               c.ink[i] * gain + c.opacity[i] * kLight.offset +
                   (1 - c.opacity[i]) * kLight.backdrop,
               kRounding);
  }
}

// One cell's row of the least-squares problem, in the order of Term.
std::array<double, kTerms> row_of(const Cells& c, int i) {
  const auto expected = gradient(c.expected + i, c.columns);
  const auto seen = gradient(c.seen + i, c.columns);
  const auto [bend_x, bend_y] = bend(c.expected + i, c.columns);
  const double x = -(expected[0] + seen[0]) / 4;
  const double y = -(expected[1] + seen[1]) / 4;
  const auto slope = [&](const float* by) {
    return kLight.gain * by[i] + (kLight.offset - kLight.backdrop) * by[c.count + i];
  };
  const double residual = c.seen[i] - blurred(c.expected + i, c.columns);
  const double ink = c.ink[i], u = c.u[i], v = c.v[i];
  return {
      residual,      ink,           c.opacity[i],       1 - c.opacity[i],   ink * u, ink * v, x, y,
      x * u + y * v, x * v - y * u, slope(c.slopes[0]), slope(c.slopes[1]), bend_x,  bend_y};
}

void check_linearize(const Drawn& drawn, int terms, float freedom) {
  const Cells& c = drawn.cells;
  std::array<std::array<double, kTerms>, kTerms> products{};
  std::array<double, 2> squares{}, areas{}; // inside the outline, and outside
  for (int i = 0; i < c.count; ++i) {
    const std::array<double, kTerms> row = row_of(c, i);
    if (std::isnan(row[kResidual] + row[kScale])) {
      continue;
    }
    const double variance = kLight.noise + std::pow(row[kBackdrop], 2) * kLight.clutter;
    const double square = row[kResidual] * row[kResidual];
    const double weight = c.surround[i] * (freedom + 1) / (freedom * variance + square);
    for (int k = 0; k < kTerms * kTerms; ++k) {
      products[k / kTerms][k % kTerms] += weight * row[k / kTerms] * row[k % kTerms];
    }
    for (int side = 0; side < 2; ++side) {
      squares[side] += std::pow(row[kOffset + side], 3) * weight * variance * square;
      areas[side] += std::pow(row[kOffset + side], 3) * c.surround[i];
    }
  }
  Normal normal{};
  kernels().linearize(c, kLight, terms, freedom, normal);
  for (int a = 0; a < terms; ++a) {
    for (int b = a; b < terms; ++b) {
      CHECK_NEAR(normal.products[a][b], products[a][b],
                 kRounding * std::sqrt(products[a][a] * products[b][b]));
    }
  }
  CHECK_NEAR(normal.noise, squares[0] / areas[0], kRounding);
  CHECK_NEAR(normal.clutter, squares[1] / areas[1], kRounding);
}

// The weights of the inside and the outline are tuned, so the checks hold for any.
void check_compare(Drawn& drawn) {
  const Cells& c = drawn.cells;
  Floats sharp = drawn.expected;
  Floats miss(c.count), both(c.count), own(c.count);
  const auto compare = [&] {
    kernels().shade(c, kLight);
    kernels().compare(c, kLight, miss.data(), both.data(), own.data());
  };
  compare();
  for (int i = 0; i < c.count; ++i) {
    CHECK_NEAR(c.expected[i], blurred(&sharp[c.columns + i], c.columns), kRounding);
    const auto p = gradient(c.expected + i, c.columns);
    const auto s = gradient(c.seen + i, c.columns);
    CHECK(own[i] >= 0 && own[i] <= c.surround[i]);
    if (std::isnan(s[0] + s[1])) {
      CHECK(miss[i] == 0 && both[i] == 0);
      continue;
    }
    // The law of cosines, for two vectors along the gradients.
    const double cosine =
        (p[0] * s[0] + p[1] * s[1]) / (std::hypot(p[0], p[1]) * std::hypot(s[0], s[1]) + 1e-30);
    const double lengths = std::sqrt(own[i] * std::max(double{both[i]} - own[i], 0.0));
    CHECK_NEAR(miss[i], both[i] - 2 * lengths * cosine, 10 * kRounding);
  }
  for (const float sign : {1.0F, -1.0F}) {
    std::transform(drawn.expected.begin(), drawn.expected.end(), drawn.seen.begin(),
                   [&](float value) { return sign * value; });
    compare();
    const float whole = kernels().total(own.data(), c.count);
    CHECK(whole > 1);
    CHECK_NEAR(kernels().total(both.data(), c.count) / whole, 2, kRounding);
    CHECK_NEAR(kernels().total(miss.data(), c.count) / whole, 2 - 2 * sign, kRounding);
  }
}

void check_smooth(const Image& image) {
  const Picture& from = image.picture;
  Floats line(from.pitch + 2);
  Floats out(image.memory.size());
  kernels().smooth(from, line.data(), {out.data(), from.width, from.height, from.pitch});
  for (int i = 0; i < from.width * from.height; ++i) {
    const int y = i / from.width, x = i % from.width;
    double sum = 0;
    for (int tap = 0; tap < 9; ++tap) {
      const int right = tap % 3 - 1, down = tap / 3 - 1;
      sum += (2 - std::abs(right)) * (2 - std::abs(down)) * image.at(x + right, y + down) / 16;
    }
    CHECK_NEAR(out[y * from.pitch + x], sum, kRounding);
  }
}

// Those of Sobel's gradient. The outermost pixels have none, nor those beside one without a value.
std::array<double, kFeatures> features_at(const Image& image, int x, int y, double faint) {
  double gx = 0, gy = 0;
  for (int beside = -1; beside <= 1; ++beside) {
    const double weight = (2 - std::abs(beside)) / 8.0;
    gx += weight * (image.at(x + 1, y + beside) - image.at(x - 1, y + beside));
    gy += weight * (image.at(x + beside, y + 1) - image.at(x + beside, y - 1));
  }
  const double length = std::sqrt(gx * gx + gy * gy + faint * faint);
  if (std::isnan(length) || std::min(x, y) < 1 || x > image.picture.width - 2 ||
      y > image.picture.height - 2) {
    return {};
  }
  gx /= length;
  gy /= length;
  return {gx, gy, gx * gx - gy * gy, 2 * gx * gy};
}

void check_features(const Image& image) {
  constexpr float kFaint = 0.05F, kScale = 20000;
  constexpr std::int16_t kUntouched = 12345;
  const Picture& picture = image.picture;
  const int columns = picture.width / kFeatureStride, rows = picture.height / kFeatureStride;
  const Index pitch = Index{columns + 1} * kFeatures;
  std::vector<std::int16_t> cells(pitch * rows, kUntouched);
  Floats scratch(Index{2} * kFeatures * (picture.pitch + Index{2} * kMaxLanes), NAN);
  kernels().features(picture, kFaint, kScale, scratch.data(), cells.data(), pitch);
  const auto tent = [](int pixel, int cell) {
    const double apart = std::abs((pixel + 0.5) / kFeatureStride - (cell + 0.5));
    return std::max(1 - apart, 0.0) / kFeatureStride;
  };
  for (int cell = 0; cell < columns * rows; ++cell) {
    const int row = cell / columns, column = cell % columns;
    for (int feature = 0; feature < kFeatures; ++feature) {
      double sum = 0;
      for (int y = kFeatureStride * (row - 1); y < kFeatureStride * (row + 2); ++y) {
        for (int x = kFeatureStride * (column - 1); x < kFeatureStride * (column + 2); ++x) {
          sum += tent(x, column) * tent(y, row) * features_at(image, x, y, kFaint)[feature];
        }
      }
      CHECK_NEAR(cells[row * pitch + Index{column} * kFeatures + feature], sum * kScale, 1.01);
    }
    CHECK(cells[row * pitch + Index{columns} * kFeatures] == kUntouched);
  }
}

void check_mismatch(int count) {
  std::vector<std::uint8_t> view(count);
  Floats target = noise(count), weights = noise(count);
  double mean = 0, total = 0, expected = 0;
  for (int i = 0; i < count; ++i) {
    view[i] = generator() % 256;
    target[i] = 30 + 200 * target[i];
    weights[i] = i % 5 == 0 ? 0 : weights[i];
    mean += weights[i] * (double{target[i]} - view[i]);
    total += weights[i];
  }
  for (int i = 0; i < count; ++i) {
    expected += weights[i] * std::pow(double{target[i]} - view[i] - mean / total, 2);
  }
  CHECK_NEAR(kernels().mismatch(view.data(), target.data(), weights.data(), count), expected,
             kRounding * expected);
  std::fill(weights.begin(), weights.end(), 0);
  CHECK(kernels().mismatch(view.data(), target.data(), weights.data(), count) == 0);
}

template <class Integer> std::vector<Integer> integers(Index count, int least, int most) {
  std::vector<Integer> values(count);
  std::generate(values.begin(), values.end(),
                [&] { return least + static_cast<int>(generator() % (most - least + 1)); });
  return values;
}

// A row's weights cancel between its pairs of features, so that its sums wrap and its total fits.
void check_scan(Index count, int clusters) {
  constexpr Index kWindow = Index{kWindowCells} * kWindowCells;
  constexpr std::array<int, kFeatures> kLevels = {10, 10, -10, -10};
  const Index pitch = count + kWindowCells + 3;
  const auto cells = integers<std::uint8_t>(pitch * kWindowCells * kFeatures, 0, 127);
  const auto biases = integers<std::int16_t>(Index{2} * kScanRank, -900, 900);
  const auto centres = integers<std::int16_t>(Index{clusters} * kScanRank, -300, 300);
  auto bytes = integers<std::int8_t>(kScanRank * kWindow * kFeatures, -6, 6);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    bytes[i] = static_cast<std::int8_t>(bytes[i] + kLevels[i % kFeatures]);
  }
  std::vector<std::int16_t> rows(bytes.size() / 2);
  std::memcpy(rows.data(), bytes.data(), bytes.size());
  Floats costs(count + 1, NAN);
  kernels().scan(cells.data(), pitch, count, {rows.data(), biases.data(), centres.data(), clusters},
                 costs.data());
  for (Index window = 0; window < count; ++window) {
    std::vector<double> sums(clusters);
    for (Index row = 0; row < kScanRank; ++row) {
      double point = biases[2 * row] + biases[2 * row + 1];
      for (Index cell = 0; cell < kWindow; ++cell) {
        const Index seen = window + cell / kWindowCells * pitch + cell % kWindowCells;
        const Index weight = (row / 4 * kWindow + cell) * 4 + row % 4;
        for (Index feature = 0; feature < kFeatures; ++feature) {
          point += cells[seen * kFeatures + feature] * bytes[weight * kFeatures + feature];
        }
      }
      CHECK(std::abs(point) < 32768);
      for (Index cluster = 0; cluster < clusters; ++cluster) {
        sums[cluster] += point * centres[cluster * kScanRank + row];
      }
    }
    const double least = std::min(*std::min_element(sums.begin(), sums.end()), 0.0);
    CHECK_NEAR(costs[window], least, 1e-7 * -least);
  }
  CHECK(std::isnan(costs[count]));
}

} // namespace

void run() {
  for (const int clusters : {4, 12, 40}) {
    about("a scan for " + std::to_string(clusters) + " clusters");
    check_scan(Index{2} * kMaxLanes, clusters);
    check_scan(Index{6} * kMaxLanes, clusters);
  }
  for (const auto& [columns, rows] : {std::pair{8, 8}, {17, 9}, {16, 32}, {37, 29}}) {
    about("a drawing of " + std::to_string(columns) + " by " + std::to_string(rows));
    Drawn drawn(columns, rows);
    check_blend_and_total(drawn.count);
    check_mismatch(drawn.count);
    check_sample(drawn);
    check_shade(drawn);
    for (const int terms : {kShiftX, kBlurX, kTerms}) {
      check_linearize(drawn, terms, 1);
      check_linearize(drawn, terms, 100);
    }
    check_compare(drawn);
  }
  for (const auto& [width, height] : {std::pair{4, 4}, {16, 9}, {17, 14}, {31, 7}, {66, 21}}) {
    about("a picture of " + std::to_string(width) + " by " + std::to_string(height));
    const Image image(width, height, round_up(width, kMaxLanes));
    check_smooth(image);
    check_features(image);
  }
}
