// Matrix and vector kernels; kernels.hpp states what each computes.

constexpr std::ptrdiff_t kPairs = std::ptrdiff_t{2} * kLanes; // int16 values in an I

void quantize(const float* x, int count, float scale, std::int16_t* fixed) {
  for (int i = 0; i < count; i += kLanes) {
    store_rounded(fixed + i, mul(load(x + i), splat(scale)));
  }
}

// The panels share each broadcast of x, and the frames share each load of the matrix.
template <int Frames, int Panels>
void project_block(const std::int16_t* matrix, const float* gain, int rows, int columns,
                   const std::int16_t* x, float* out) {
  const std::ptrdiff_t panel = std::ptrdiff_t{columns} * kLanes;
  I sums[Frames][Panels];
  for (auto& frame : sums) {
    for (I& total : frame) {
      total = zero();
    }
  }
  for (int column = 0; column < columns; column += 4) {
    for (int pair = 0; pair < 2; ++pair, matrix += kPairs, x += 2) {
      for (std::ptrdiff_t frame = 0; frame < Frames; ++frame) {
        const I both = splat_pair(x + frame * columns);
        for (std::ptrdiff_t p = 0; p < Panels; ++p) {
          sums[frame][p] = add(sums[frame][p], madd(load_pairs(matrix + p * panel), both));
        }
      }
    }
  }
  for (std::ptrdiff_t frame = 0; frame < Frames; ++frame) {
    for (std::ptrdiff_t p = 0; p < Panels; ++p) {
      store(out + frame * rows + p * kLanes,
            mul(to_float(sums[frame][p]), load(gain + p * kLanes)));
    }
  }
}

void project(const std::int16_t* matrix, const float* gain, int rows, int columns,
             const std::int16_t* x, int frames, float* out) {
  constexpr int kGroup = 4;
  constexpr int kPanels = kMaxLanes / kLanes;
  const int grouped = frames / kGroup * kGroup;
  // A few rows stay in the nearest cache while they meet every group of frames.
  for (std::ptrdiff_t row = 0; row < rows && grouped > 0; row += kMaxLanes) {
    for (std::ptrdiff_t frame = 0; frame < grouped; frame += kGroup) {
      project_block<kGroup, kPanels>(matrix + row * columns, gain + row, rows, columns,
                                     x + frame * columns, out + frame * rows + row);
    }
  }
  for (std::ptrdiff_t frame = grouped; frame < frames; ++frame) {
    for (std::ptrdiff_t row = 0; row < rows;) {
      const bool wide = rows - row >= 4 * kLanes;
      (wide ? project_block<1, 4> : project_block<1, kPanels>)(matrix + row * columns, gain + row, rows, columns,
                                     x + frame * columns, out + frame * rows + row);
      row += wide ? 4 * kLanes : kMaxLanes;
    }
  }
}

constexpr std::ptrdiff_t kTile = std::ptrdiff_t{kLanes} * kLanes; // int16 values

// The panel of several records that starts at `row`, and at entry `at` of each, which moves on past
// it. The records share each broadcast of y. Meanwhile `Fetched` times as much is read from `ahead`.
template <int Knots, int Fetched>
void whiten_panel(const std::int16_t* const (&records)[Knots], std::ptrdiff_t& at, int row,
                  const std::int16_t* y, const std::int16_t* ahead, F (&z)[Knots]) {
  I totals[Knots];
  for (I& total : totals) {
    total = zero();
  }
  for (const std::int16_t* const end = y + row + kLanes; y < end; y += kLanes, at += kTile) {
    for (std::ptrdiff_t line = 0; line < 2 * Fetched * kTile; line += kCacheLine) {
      prefetch(ahead, 2 * Fetched * at + line);
    }
    for (std::ptrdiff_t pair = 0; pair < kLanes / 2; ++pair) {
      const I both = splat_pair(y + 2 * pair);
      for (int knot = 0; knot < Knots; ++knot) {
        totals[knot] = add(totals[knot], madd(load_pairs(records[knot] + at + pair * kPairs), both));
      }
    }
  }
  for (std::ptrdiff_t line = 0; line < 4 * Fetched * kPairs; line += kCacheLine) {
    prefetch(ahead, 2 * Fetched * at + line);
  }
  for (int knot = 0; knot < Knots; ++knot) {
    const auto* affine = reinterpret_cast<const float*>(records[knot] + at);
    z[knot] = sub(mul(to_float(totals[knot]), load(affine)), load(affine + kLanes));
  }
  at += 2 * kPairs;
}

float whiten(const std::int16_t* record, int size, const std::int16_t* y, float limit, float* z) {
  F squares = splat(0);
  std::ptrdiff_t at = 0;
  for (int row = 0; row < size; row += kLanes) {
    F panel[1];
    whiten_panel<1, 1>({record}, at, row, y, record + 512, panel);
    store(z + row, panel[0]);
    squares = fma(panel[0], panel[0], squares);
    if (sum(squares) > limit) {
      break;
    }
  }
  return sum(squares);
}

template <int Fetched>
void whiten_four(const std::int16_t* const* given, int size, const std::int16_t* y,
                 const std::int16_t* ahead, float* const* z) {
  const std::int16_t* const records[4] = {given[0], given[1], given[2], given[3]};
  std::ptrdiff_t at = 0;
  for (int row = 0; row < size; row += kLanes) {
    F panel[4];
    whiten_panel<4, Fetched>(records, at, row, y, ahead, panel);
    for (int knot = 0; knot < 4; ++knot) {
      store(z[knot] + row, panel[knot]);
    }
  }
}

void whiten_four(const std::int16_t* const* records, int size, const std::int16_t* y,
                 const std::int16_t* ahead, float* const* z) {
  if (ahead != nullptr) {
    whiten_four<2>(records, size, y, ahead, z);
  } else {
    whiten_four<0>(records, size, y, ahead, z);
  }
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

// Which lane is least cannot be foreseen, so no branch depends on it within a run of kRun values.
int argmin(const float* values, int count) {
  constexpr int kRun = 32;
  F least = load(values);
  for (int i = kLanes; i < count; i += kLanes) {
    least = min(least, load(values + i));
  }
  const F target = splat(smallest(least));
  for (int run = 0; run < count; run += kRun) {
    unsigned found = 0;
    for (int i = 0; i < kRun && run + i < count; i += kLanes) {
      found |= at_most(load(values + run + i), target) << static_cast<unsigned>(i);
    }
    if (found != 0) {
      return run + lowest_bit(found);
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
