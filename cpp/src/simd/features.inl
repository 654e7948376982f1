// A scan and the features that it matches; fit_kernels.hpp states what each kernel computes.

// Before a loop whose arrays do not overlap.
#if defined(__clang__)
#define EIGENPOSE_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#elif defined(__GNUC__)
#define EIGENPOSE_INDEPENDENT _Pragma("GCC ivdep")
#else
#define EIGENPOSE_INDEPENDENT __pragma(loop(ivdep))
#endif

// A cell's tent reaches half a cell into each neighbour.
constexpr float kTent[2 * kFeatureStride] = {1, 3, 5, 7, 7, 5, 3, 1};

// Adds one row's features to the sums of the two rows of cells whose tents reach it.
void add_feature_row(const float* row, std::ptrdiff_t pitch, int width, float faint2, float rising,
                     float* upper, float* lower, std::ptrdiff_t line) {
  const float falling = 8 - rising;
  const float* const above = row - pitch;
  const float* const below = row + pitch;
  EIGENPOSE_INDEPENDENT
  for (int x = 1; x < width - 1; ++x) {
    const float rise = above[x + 1] - below[x - 1];
    const float fall = below[x + 1] - above[x - 1];
    float gx = 2 * (row[x + 1] - row[x - 1]) + fall + rise;
    float gy = 2 * (below[x] - above[x]) + fall - rise;
    const float length2 = gx * gx + gy * gy + faint2;
    const bool valid = length2 < 3e38F;
    const float rate = 1 / sqrtf(length2);
    gx = valid ? gx * rate : 0;
    gy = valid ? gy * rate : 0;
    const float values[kFeatures] = {gx, gy, gx * gx - gy * gy, 2 * gx * gy};
    for (std::ptrdiff_t feature = 0; feature < kFeatures; ++feature) {
      upper[feature * line + x] += falling * values[feature];
      lower[feature * line + x] += rising * values[feature];
    }
  }
}

void features(const Picture& picture, float faint, float scale, float* scratch, std::int16_t* cells,
              std::ptrdiff_t cell_pitch) {
  const std::ptrdiff_t line = picture.pitch + 2 * std::ptrdiff_t{kMaxLanes};
  const std::ptrdiff_t columns = picture.width / kFeatureStride;
  const float faint2 = 64 * faint * faint; // the filter's gain is 8
  scale /= 32 * 32;
  std::memset(scratch, 0, sizeof(float) * 2 * kFeatures * line);
  float* upper = scratch + kMaxLanes;
  float* lower = upper + kFeatures * line;
  for (int row = -1; row < picture.height / kFeatureStride; ++row) {
    for (int step = 0; step < kFeatureStride; ++step) {
      if (const int y = kFeatureStride * row + kFeatureStride / 2 + step;
          y >= 1 && y < picture.height - 1) {
        add_feature_row(picture.pixels + y * picture.pitch, picture.pitch, picture.width, faint2,
                        kTent[step], upper, lower, line);
      }
    }
    std::int16_t* const out = cells + (row < 0 ? 0 : row) * cell_pitch;
    EIGENPOSE_INDEPENDENT
    for (std::ptrdiff_t x = 0; x < columns; ++x) {
      for (std::ptrdiff_t feature = 0; feature < kFeatures; ++feature) {
        const float* const from = upper + feature * line + kFeatureStride * x - kFeatureStride / 2;
        float pooled = 0;
        for (int tap = 0; tap < 2 * kFeatureStride; ++tap) {
          pooled += kTent[tap] * from[tap];
        }
        out[kFeatures * x + feature] = static_cast<std::int16_t>(pooled * scale);
      }
    }
    std::memset(upper - kMaxLanes, 0, sizeof(float) * kFeatures * line);
    float* const emptied = upper;
    upper = lower;
    lower = emptied;
  }
}

// A window to a lane. Two vectors of windows by four rows, or by four clusters, fill the registers.
void scan(const std::uint8_t* cells, std::ptrdiff_t pitch, std::ptrdiff_t count,
          const ScanWeights& weights, float* costs) {
  for (std::ptrdiff_t first = 0; first < count; first += kPairs) {
    I points[kScanRank / 2][2]; // pairs of rows, in int16
    const std::int16_t* rows = weights.rows;
    for (std::ptrdiff_t row = 0; row < kScanRank; row += 4) {
      I sums[8];
      for (std::ptrdiff_t k = 0; k < 8; ++k) {
        sums[k] = splat_pair(weights.biases + 2 * (row + k / 2));
      }
#pragma GCC unroll 1
      for (std::ptrdiff_t y = 0; y < kWindowCells; ++y) {
        const std::uint8_t* at = cells + (first + y * pitch) * kFeatures;
        for (int x = 0; x < kWindowCells; ++x, at += kFeatures, rows += 8) {
          const I windows[2] = {load_bytes(at),
                                load_bytes(at + std::ptrdiff_t{kLanes} * kFeatures)};
          for (std::ptrdiff_t k = 0; k < 8; ++k) {
            sums[k] =
                add16(sums[k], madd_signed_bytes(windows[k % 2], splat_pair(rows + k / 2 * 2)));
          }
        }
      }
      for (int k = 0; k < 4; ++k) {
        const I even = sums[k / 2 * 4 + k % 2];
        const I odd = sums[k / 2 * 4 + k % 2 + 2];
        points[row / 2 + k / 2][k % 2] = add(shifted_down<16>(add16(even, shifted_up<16>(even))),
                                             shifted_up<16>(add16(odd, shifted_down<16>(odd))));
      }
    }
    F least[2] = {splat(0), splat(0)};
    for (std::ptrdiff_t cluster = 0; cluster < weights.cluster_count; cluster += 4) {
      I sums[8] = {zero(), zero(), zero(), zero(), zero(), zero(), zero(), zero()};
#pragma GCC unroll 1
      for (std::ptrdiff_t pair = 0; pair < kScanRank / 2; ++pair) {
        for (std::ptrdiff_t k = 0; k < 8; ++k) {
          const I both = splat_pair(weights.clusters + (cluster + k / 2) * kScanRank + 2 * pair);
          sums[k] = add(sums[k], madd(points[pair][k % 2], both));
        }
      }
      for (int k = 0; k < 8; ++k) {
        least[k % 2] = min(least[k % 2], to_float(sums[k]));
      }
    }
    store(costs + first, least[0]);
    store(costs + first + kLanes, least[1]);
  }
}
