// The kernels that scan a frame, against their definitions in plain double arithmetic.
#include <array>
#include <cstring>

#include "check.hpp"
#include "kernel_inputs.hpp"

using namespace eigenpose::detail;

namespace {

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
  for (const auto& [width, height] : {std::pair{4, 4}, {16, 9}, {17, 14}, {31, 7}, {66, 21}}) {
    about("a picture of " + std::to_string(width) + " by " + std::to_string(height));
    check_features(Image(width, height, round_up(width, kMaxLanes)));
  }
}
