// Matrix and vector kernels; kernels.hpp states what each computes.

constexpr std::ptrdiff_t kPairs = std::ptrdiff_t{2} * kLanes; // int16 values in an I

void quantize(const float* x, int count, float scale, std::int16_t* fixed) {
  for (int i = 0; i < count; i += kLanes) {
    store_rounded(fixed + i, mul(load(x + i), splat(scale)));
  }
}

// Several panels share each broadcast of x, which keeps the loads for the matrix.
template <int Panels>
void project_panels(const std::int16_t* matrix, const float* gain, int columns,
                    const std::int16_t* x, float* out) {
  const std::ptrdiff_t panel = std::ptrdiff_t{columns} * kLanes;
  I sums[Panels];
  for (I& total : sums) {
    total = zero();
  }
  for (int column = 0; column < columns; column += 4, matrix += 2 * kPairs) {
    const I first = splat_pair(x + column);
    const I second = splat_pair(x + column + 2);
    for (std::ptrdiff_t p = 0; p < Panels; ++p) {
      sums[p] = add(sums[p], add(madd(load_pairs(matrix + p * panel), first),
                                 madd(load_pairs(matrix + p * panel + kPairs), second)));
    }
  }
  for (std::ptrdiff_t p = 0; p < Panels; ++p) {
    store(out + p * kLanes, mul(to_float(sums[p]), load(gain + p * kLanes)));
  }
}

void project(const std::int16_t* matrix, const float* gain, int rows, int columns,
             const std::int16_t* x, float* out) {
  int row = 0;
  for (; row + 4 * kLanes <= rows; row += 4 * kLanes) {
    project_panels<4>(matrix + std::ptrdiff_t{row} * columns, gain + row, columns, x, out + row);
  }
  for (; row < rows; row += kLanes) {
    project_panels<1>(matrix + std::ptrdiff_t{row} * columns, gain + row, columns, x, out + row);
  }
}

// One frame waits on the matrix, and several wait on arithmetic. That leaves the memory idle, so
// the frames that come next are fetched meanwhile.
template <int Panels>
void project_group_panels(const std::int16_t* matrix, const float* gain, int rows, int columns,
                          const std::int16_t* x, float* out, Ahead ahead, std::ptrdiff_t fetched) {
  const std::ptrdiff_t panel = std::ptrdiff_t{columns} * kLanes;
  I sums[kGroup][Panels];
  for (auto& frame : sums) {
    for (I& total : frame) {
      total = zero();
    }
  }
  for (int column = 0; column < columns; column += 4) {
    for (const void* frame : ahead.frames) {
      prefetch(frame, fetched);
    }
    fetched += kCacheLine;
    for (int pair = 0; pair < 4; pair += 2, matrix += kPairs, x += 2) {
      for (std::ptrdiff_t frame = 0; frame < kGroup; ++frame) {
        const I both = splat_pair(x + frame * columns);
        for (std::ptrdiff_t p = 0; p < Panels; ++p) {
          sums[frame][p] = add(sums[frame][p], madd(load_pairs(matrix + p * panel), both));
        }
      }
    }
  }
  for (std::ptrdiff_t frame = 0; frame < kGroup; ++frame) {
    for (std::ptrdiff_t p = 0; p < Panels; ++p) {
      store(out + frame * rows + p * kLanes,
            mul(to_float(sums[frame][p]), load(gain + p * kLanes)));
    }
  }
}

void project_group(const std::int16_t* matrix, const float* gain, int rows, int columns,
                   const std::int16_t* x, float* out, const Ahead& ahead) {
  for (int row = 0; row < rows; row += kMaxLanes) {
    project_group_panels<kMaxLanes / kLanes>(matrix + std::ptrdiff_t{row} * columns, gain + row,
                                             rows, columns, x, out + row, ahead,
                                             std::ptrdiff_t{row} * columns);
  }
}

// Takes kMaxLanes rows at a time, so that their panels share each broadcast of y.
float whiten(const std::int16_t* factor, const float* affine, int size, const std::int16_t* y,
             float limit, float* z) {
  constexpr int kPanels = kMaxLanes / kLanes;
  F squares = splat(0);
  for (int row = 0; row < size; row += kMaxLanes) {
    I totals[kPanels];
    for (I& total : totals) {
      total = zero();
    }
    // Each step takes kLanes columns from the panels that reach them.
    const auto step = [&](int first_panel, int column) {
      for (int pair = 0; pair < kLanes; pair += 2) {
        const I both = splat_pair(y + column + pair);
        for (int panel = first_panel; panel < kPanels; ++panel) {
          totals[panel] = add(
              totals[panel],
              madd(load_pairs(factor +
                              (panel * kLanes / 2 + pair / 2 - first_panel * kLanes / 2) * kPairs),
                   both));
        }
      }
      for (int at = 0; at < 2 * (kPanels - first_panel) * kLanes * kLanes; at += kCacheLine) {
        prefetch(factor, kReadAhead + at);
      }
      factor += std::ptrdiff_t{kPanels - first_panel} * kLanes * kLanes;
    };
    for (int column = 0; column < row; column += kLanes) {
      step(0, column);
    }
    for (int panel = 0; panel < kPanels; ++panel) {
      step(panel, row + panel * kLanes);
    }
    for (int panel = 0; panel < kPanels; ++panel, affine += kPairs, z += kLanes) {
      const F whitened = sub(mul(to_float(totals[panel]), load(affine)), load(affine + kLanes));
      store(z, whitened);
      squares = fma(whitened, whitened, squares);
    }
    if (limit < 1e38F && sum(squares) > limit) {
      break;
    }
  }
  return sum(squares);
}

// Rows 2 * Pair and 2 * Pair + 1 of a group's factors, then the rows below them.
template <int Pair>
F score_rows(const std::int16_t* factors, const float* bias, const I* y, F squares) {
  if constexpr (2 * Pair == kShortlistDims) {
    return squares;
  } else {
    I upper = madd(load_pairs(factors), y[0]);
    I lower = madd(load_pairs(factors + (Pair + 1) * kPairs), y[0]);
    for (int pair = 1; pair <= Pair; ++pair) {
      upper = add(upper, madd(load_pairs(factors + pair * kPairs), y[pair]));
      lower = add(lower, madd(load_pairs(factors + (Pair + 1 + pair) * kPairs), y[pair]));
    }
    const F a = sub(to_float(upper), load(bias));
    const F b = sub(to_float(lower), load(bias + kLanes));
    return score_rows<Pair + 1>(factors + kPairs * 2 * (Pair + 1), bias + kPairs, y,
                                add(squares, fma(a, a, mul(b, b))));
  }
}

void score(const std::int16_t* factors, const float* affine, int count, const std::int16_t* y,
           float* scores) {
  constexpr std::ptrdiff_t kHalf = kShortlistDims / 2;
  I pairs[kHalf];
  for (std::ptrdiff_t pair = 0; pair < kHalf; ++pair) {
    pairs[pair] = splat_pair(y + 2 * pair);
  }
  for (int done = 0; done < count; done += kLanes, scores += kLanes) {
    const F squares = score_rows<0>(factors, affine + kPairs, pairs, splat(0));
    store(scores, fma(squares, load(affine), load(affine + kLanes)));
    factors += kHalf * (kHalf + 1) * kPairs;
    affine += (kHalf + 1) * kPairs;
  }
}

int argmin(const float* values, int count) {
  F least = load(values);
  for (int i = kLanes; i < count; i += kLanes) {
    least = min(least, load(values + i));
  }
  const F target = splat(smallest(least));
  for (int i = 0; i < count; i += kLanes) {
    if (const int lane = first_equal(load(values + i), target); lane < kLanes) {
      return i + lane;
    }
  }
  return 0;
}

float dot(const float* a, const float* b, int count) {
  F total = splat(0);
  for (int i = 0; i < count; i += kLanes) {
    total = fma(load(a + i), load(b + i), total);
  }
  return sum(total);
}

Sextic sextic(const float* const* z, int count) {
  F terms[10];
  for (F& term : terms) {
    term = splat(0);
  }
  for (int i = 0; i < count; i += kLanes) {
    const F outer = add(load(z[3] + i), load(z[0] + i));
    const F inner = add(load(z[2] + i), load(z[1] + i));
    const F far = sub(load(z[3] + i), load(z[0] + i));
    const F near = sub(load(z[2] + i), load(z[1] + i));
    const F c0 = fma(inner, splat(9.0F / 16), mul(outer, splat(-1.0F / 16)));
    const F c1 = fma(near, splat(9.0F / 8), mul(far, splat(-1.0F / 24)));
    const F c2 = mul(sub(outer, inner), splat(0.25F));
    const F c3 = fma(near, splat(-0.5F), mul(far, splat(1.0F / 6)));
    terms[0] = fma(c0, c0, terms[0]);
    terms[1] = fma(c0, c1, terms[1]);
    terms[2] = fma(c0, c2, terms[2]);
    terms[3] = fma(c0, c3, fma(c1, c2, terms[3]));
    terms[4] = fma(add(c1, c1), c3, fma(c2, c2, terms[4]));
    terms[5] = fma(c2, c3, terms[5]);
    terms[6] = fma(c3, c3, terms[6]);
    terms[7] = fma(c1, c1, terms[7]);
    for (int end = 0; end < 2; ++end) {
      const F chord = sub(load(z[end + 2] + i), load(z[end] + i));
      terms[8 + end] = fma(chord, chord, terms[8 + end]);
    }
  }
  const float speed2 = sum(terms[7]);
  return {{sum(terms[0]), 2 * sum(terms[1]), 2 * sum(terms[2]) + speed2, 2 * sum(terms[3]),
           sum(terms[4]), 2 * sum(terms[5]), sum(terms[6])},
          speed2,
          {sum(terms[8]) / 4, sum(terms[9]) / 4}};
}
