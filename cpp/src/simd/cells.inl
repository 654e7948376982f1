// From the resampled grid to a unit vector; kernels.hpp states what each kernel computes.

// Asks for the next row, if there is any.
void fetch(Upcoming& rows) {
  if (rows.data != nullptr) {
    prefetch(rows.data, rows.offset);
    prefetch(rows.data, rows.offset + kCacheLine);
    rows.offset += rows.stride;
  }
}

// The second pass of a halving: filters each line with [1 3 3 1] * scale, and keeps every second
// cell. The lines are `line` floats apart, with room at each end to repeat the edge.
template <class Size>
void halve_lines(float* lines, std::ptrdiff_t line, Size side, float scale, float* cells,
                 Upcoming& upcoming) {
  constexpr float kTaps[kMaxLanes + 1] = {1, 3, 1, 3, 1, 3, 1, 3, 1, 3, 1, 3, 1, 3, 1, 3, 1};
  const std::ptrdiff_t half = side / 2;
  const F rising = mul(load(kTaps), splat(scale));
  const F falling = mul(load(kTaps + 1), splat(scale));
  const auto across = [&](const float* at) {
    return fma(load(at - 1), rising, mul(load(at + 1), falling));
  };
  // Each pass is finished first, so that its stores have landed before shifted loads need them.
  for (float* row = lines; row < lines + half * line; row += line) {
    row[-1] = row[0];
    row[side] = row[side - 1];
  }
  for (const float* row = lines; row < lines + half * line; row += line, cells += half) {
    fetch(upcoming);
    for (std::ptrdiff_t x = 0; x < half; x += kLanes) {
      store(cells + x, pair_sums(across(row + 2 * x), across(row + 2 * x + kLanes)));
    }
  }
}

// `Size` is a constant for the default model, so that the loops unroll.
template <class Size>
void halve_sized(const Grid& grid, Size side, Size pitch, float* scratch, float* cells) {
  const std::ptrdiff_t half = side / 2;
  const std::ptrdiff_t line = pitch + kMaxLanes;
  float* const lines = scratch + kMaxLanes / 2;

  for (int plane = 0; plane < grid.planes; ++plane) {
    for (std::ptrdiff_t x = 0; x < side; x += 2 * std::ptrdiff_t{kLanes}) {
      const float* in = grid.cells + plane * grid.plane_pitch + x;
      // The upper half of each filter: the row above, and three times the first of its own two.
      F upper[2] = {mul(load(in), splat(4)), mul(load(in + kLanes), splat(4))};
      for (std::ptrdiff_t row = 0; row < half; ++row, in += 2 * pitch) {
        const std::ptrdiff_t below = row + 1 < half ? 2 * pitch : pitch;
        for (std::ptrdiff_t i = 0; i < 2; ++i) {
          const F second = load(in + pitch + i * kLanes);
          const F next = load(in + below + i * kLanes);
          store(lines + row * line + x + i * kLanes, add(upper[i], fma(second, splat(3), next)));
          upper[i] = fma(next, splat(3), second);
        }
      }
    }
    Upcoming none{};
    halve_lines(lines, line, side, 1.0F / 64, cells + plane * half * half, none);
  }
}

struct UsualSide {
  constexpr operator std::ptrdiff_t() const {
    return kUsualSide;
  } // NOLINT(google-explicit-constructor)
};

void halve(const Grid& grid, float* scratch, float* cells) {
  if (grid.width == kUsualSide) {
    halve_sized(grid, UsualSide{}, UsualSide{}, scratch, cells);
  } else {
    halve_sized<std::ptrdiff_t>(grid, grid.width, grid.pitch, scratch, cells);
  }
}

constexpr std::int16_t kOnes[2] = {1, 1};

struct ByteWeights {
  std::uint8_t bytes[4 * kLanes];
};

constexpr ByteWeights kByteOnes = [] {
  ByteWeights weights{};
  for (std::uint8_t& weight : weights.bytes) {
    weight = 1;
  }
  return weights;
}();

// Every cell is four pixels each way, so the sums are exact in integers.
EIGENPOSE_HOT EIGENPOSE_FLATTEN void shrink_usual(const std::uint8_t* data, std::ptrdiff_t stride,
                                                  float* scratch, float* cells, Upcoming& rest) {
  constexpr std::ptrdiff_t kVectors = kUsualSide / kLanes;
  constexpr std::ptrdiff_t kLine = kUsualSide + kMaxLanes;
  float* const lines = scratch + kMaxLanes / 2;
  constexpr int kOwnSteps = 13; // of five rows each, which prefetch this frame's second half
  Upcoming upcoming = {data, 2 * kUsualSide * stride, stride};
  // The halves of the next four rows' cells.
  const auto read_band = [&](I(&sums)[kVectors]) {
    for (int row = 0; row < 4; ++row, data += stride) {
      for (std::ptrdiff_t x = 0; x < kVectors; ++x) {
        const I pairs = madd_bytes(data + 4 * kLanes * x, kByteOnes.bytes);
        sums[x] = row == 0 ? pairs : add16(sums[x], pairs);
      }
    }
  };
  // The upper half of each filter, as in halve_sized.
  I upper[kVectors];
  read_band(upper);
  for (I& sum : upper) {
    sum = add16(add16(sum, sum), add16(sum, sum));
  }
  for (std::ptrdiff_t row = 0; row < kPlaneSide; ++row) {
    if (row == kOwnSteps) {
      upcoming = {rest.data, rest.offset, rest.stride};
    }
    I second[kVectors];
    I next[kVectors];
    fetch(upcoming);
    fetch(upcoming);
    read_band(second);
    data -= row + 1 < kPlaneSide ? 0 : 4 * stride;
    fetch(upcoming);
    fetch(upcoming);
    read_band(next);
    fetch(upcoming);
    for (std::ptrdiff_t x = 0; x < kVectors; ++x) {
      const I both = add16(second[x], next[x]);
      const I total = add16(add16(upper[x], both), add16(second[x], second[x]));
      upper[x] = add16(both, add16(next[x], next[x]));
      store(lines + row * kLine + x * kLanes, to_float(madd(total, splat_pair(kOnes))));
    }
  }
  halve_lines(lines, kLine, UsualSide{}, 1.0F / 1024, cells, upcoming);
  rest.offset = upcoming.offset;
}

// Adds up term(i) for each vector of `count` floats. Separate sums hide the latency of adding.
template <class Term> float total_of(int count, Upcoming& upcoming, Term term) {
  constexpr int kSums = 4 * kLanes <= 2 * kMaxLanes ? 4 : 2;
  F sums[kSums];
  for (F& total : sums) {
    total = splat(0);
  }
  for (int i = 0; i < count; i += kSums * kLanes) {
    for (int cell = 0; cell < kSums * kLanes; cell += kPlaneSide) {
      fetch(upcoming);
    }
    for (int part = 0; part < kSums; ++part) {
      sums[part] = term(i + part * kLanes, sums[part]);
    }
  }
  return sum(kSums == 2 ? add(sums[0], sums[1])
                        : add(add(sums[0], sums[1]), add(sums[kSums - 2], sums[kSums - 1])));
}

EIGENPOSE_HOT Contrast normalize(float* cells, const float* keep, const float* grey,
                                 float grey_share, int count, float rounding, const Upcoming& given,
                                 std::int16_t* fixed) {
  Upcoming upcoming = {given.data, given.offset, given.stride};
  const float mean = grey_share * total_of(count, upcoming, [&](int i, F total) {
                       return fma(load(cells + i), load(grey + i), total);
                     });
  const float length2 = total_of(count, upcoming, [&](int i, F total) {
    const F centred = fma(load(cells + i), load(keep + i), mul(load(grey + i), splat(-mean)));
    store(cells + i, centred);
    return fma(centred, centred, total);
  });
  if (!(length2 < 1e37F)) {
    return Contrast::not_finite;
  }
  // Below 1e-5 of the level, contrast is float32 rounding.
  if (length2 * grey_share <= 1e-10F * mean * mean + rounding * rounding || length2 < 1e-30F) {
    return Contrast::none;
  }
  quantize(cells, count, kUnit / sqrtf(length2), fixed);
  return Contrast::some;
}
