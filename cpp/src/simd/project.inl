// From a unit vector to its point; kernels.hpp states what each kernel computes.

// Several panels share each load of x, which keeps the other loads for the matrix.
template <bool Mirrored, int Panels>
void project_panels(const std::int16_t* matrix, const float* gain, int columns,
                    const std::int16_t* x, float* out) {
  const std::ptrdiff_t panel = std::ptrdiff_t{columns} * kLanes;
  I sums[Panels];
  for (I& total : sums) {
    total = zero();
  }
  for (int column = 0; column < columns; column += 4) {
    for (int pair = 0; pair < 2; ++pair, matrix += kPairs, x += Mirrored ? 8 : 2) {
      const I both = Mirrored ? splat_four_pairs(x) : splat_pair(x);
      for (std::ptrdiff_t p = 0; p < Panels; ++p) {
        sums[p] = add(sums[p], madd(load_pairs(matrix + p * panel), both));
      }
    }
  }
  for (std::ptrdiff_t p = 0; p < Panels; ++p) {
    store(out + p * kLanes, mul(to_float(sums[p]), load(gain + p * kLanes)));
  }
}

template <bool Mirrored>
void project(const std::int16_t* matrix, const float* gain, int rows, int columns,
             const std::int16_t* x, float* out) {
  constexpr int kWide = 4;
  std::ptrdiff_t row = 0;
  for (; row + kWide * kLanes <= rows; row += kWide * kLanes) {
    project_panels<Mirrored, kWide>(matrix + row * columns, gain + row, columns, x, out + row);
  }
  for (; row < rows; row += kMaxLanes) {
    project_panels<Mirrored, kMaxLanes / kLanes>(matrix + row * columns, gain + row, columns, x,
                                                 out + row);
  }
}

constexpr std::ptrdiff_t kPlaneCells = kPlaneSide * kPlaneSide;

struct Plane {
  std::int16_t cells[kPlaneCells];
};

constexpr Plane kChequers = [] {
  Plane plane{};
  for (std::ptrdiff_t cell = 0; cell < kPlaneCells; ++cell) {
    plane.cells[cell] = static_cast<std::int16_t>((cell + cell / kPlaneSide) % 2);
  }
  return plane;
}();

// A plane's four mirrored parts, on its top left quarter: a pair of cells from each in turn. They
// are halved, which keeps the vector's length.
void fold(const std::int16_t* __restrict plane, std::int16_t* __restrict folded) {
  constexpr std::ptrdiff_t kHalf = kPlaneSide / 2;
  // Halving comes first, so that the sums fit int16. It rounds up and down in turn, or else the
  // errors would add up over a plain backdrop.
  std::int16_t halves[kPlaneCells];
  for (std::ptrdiff_t cell = 0; cell < kPlaneCells; ++cell) {
    const auto raised = static_cast<std::int16_t>(plane[cell] + kChequers.cells[cell]);
    // NOLINTNEXTLINE(bugprone-signed-bitwise): dividing would round towards zero
    halves[cell] = static_cast<std::int16_t>(raised >> 1);
  }
  std::int16_t parts[4][kHalf * kHalf];
  for (std::ptrdiff_t y = 0; y < kHalf; ++y) {
    const std::int16_t* const top = halves + y * kPlaneSide;
    const std::int16_t* const bottom = halves + (kPlaneSide - 1 - y) * kPlaneSide;
    for (std::ptrdiff_t x = 0; x < kHalf; ++x) {
      const int a = top[x];
      const int b = top[kPlaneSide - 1 - x];
      const int c = bottom[x];
      const int d = bottom[kPlaneSide - 1 - x];
      parts[0][y * kHalf + x] = static_cast<std::int16_t>((a + b) + (c + d));
      parts[1][y * kHalf + x] = static_cast<std::int16_t>((a - b) + (c - d));
      parts[2][y * kHalf + x] = static_cast<std::int16_t>((a + b) - (c + d));
      parts[3][y * kHalf + x] = static_cast<std::int16_t>((a - b) - (c - d));
    }
  }
  for (std::ptrdiff_t pair = 0; pair < kHalf * kHalf / 2; ++pair) {
    for (std::ptrdiff_t part = 0; part < 4; ++part) {
      std::memcpy(folded + 2 * (4 * pair + part), &parts[part][2 * pair], 2 * sizeof *folded);
    }
  }
}

EIGENPOSE_HOT EIGENPOSE_FLATTEN void project_mirrored(const std::int16_t* matrix, const float* gain,
                                                      int rows, int columns, const std::int16_t* x,
                                                      float* out) {
  alignas(kCacheLine) std::int16_t folded[3 * kPlaneCells];
  for (std::ptrdiff_t plane = 0; plane < std::ptrdiff_t{4} * columns; plane += kPlaneCells) {
    fold(x + plane, folded + plane);
  }
  project<true>(matrix, gain, rows, columns, folded, out);
}
