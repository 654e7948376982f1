// Matrix and vector kernels; kernels.hpp states what each computes.

constexpr std::ptrdiff_t kPairs = std::ptrdiff_t{2} * kLanes; // int16 values in an I

void quantize(const float* x, int count, float scale, std::int16_t* fixed) {
  for (int i = 0; i < count; i += kMaxLanes) {
    F scaled[kMaxLanes / kLanes];
    for (int part = 0; part < kMaxLanes / kLanes; ++part) {
      scaled[part] = mul(load(x + i + part * kLanes), splat(scale));
    }
    store_rounded(fixed + i, scaled);
  }
}

void subtract_blend(const std::int16_t* y, const std::int16_t* const* means, const float* weights,
                    int count, int size, std::int16_t* __restrict residual) {
  constexpr float kWeightUnit = 16384;
  for (int first = 0; first < count; first += 4, means += 4, weights += 4) {
    const std::int16_t* __restrict const a = means[0];
    const std::int16_t* __restrict const b = means[1];
    const std::int16_t* __restrict const c = means[2];
    const std::int16_t* __restrict const d = means[3];
    std::int16_t w[4];
    for (int j = 0; j < 4; ++j) {
      // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is positive, and lround is a call
      w[j] = static_cast<std::int16_t>(static_cast<int>((weights[j] + 1) * kWeightUnit + 0.5F) -
                                       static_cast<int>(kWeightUnit));
    }
    // NOLINTBEGIN(bugprone-signed-bitwise): compilers know this as one rounding multiplication
    const auto times = [](std::int16_t value, std::int16_t weight) {
      return static_cast<std::int16_t>((((value * weight) >> 14) + 1) >> 1);
    };
    // NOLINTEND(bugprone-signed-bitwise)
    for (int block = 0; block < size; block += kMaxLanes) {
      std::int16_t from[kMaxLanes];
      std::memcpy(from, (first == 0 ? y : residual) + block, sizeof from);
      const auto half = static_cast<std::int16_t>(first == 0 ? kWeightUnit : 32767);
#pragma GCC unroll 1
      for (int i = 0; i < kMaxLanes; ++i) {
        const int at = block + i;
        residual[at] =
            static_cast<std::int16_t>(times(from[i], half) - times(a[at], w[0]) -
                                      times(b[at], w[1]) - times(c[at], w[2]) - times(d[at], w[3]));
      }
    }
  }
}

void dots(const std::int16_t* const* rows, int count, int size, const std::int16_t* y, float* out) {
  for (int first = 0; first < count; first += 4, rows += 4, out += 4) {
    I totals[4] = {zero(), zero(), zero(), zero()};
    for (int i = 0; i < size; i += kPairs) {
      const I pairs = load_pairs(y + i);
      for (int row = 0; row < 4; ++row) {
        totals[row] = add(totals[row], madd(load_pairs(rows[row] + i), pairs));
      }
    }
    for (int row = 0; row < 4; ++row) {
      out[row] = sum(to_float(totals[row]));
    }
  }
}

// Two panels, or one of the widest, share each broadcast of the residual.
float whiten(const std::int16_t* factor, const float* gains, int size, const std::int16_t* residual,
             float limit) {
  constexpr std::ptrdiff_t kPanels = kMaxLanes / kLanes;
  float squares = 0;
  for (int row = 0; row < size && squares <= limit; row += kMaxLanes, gains += kMaxLanes) {
    I totals[kPanels];
    for (I& total : totals) {
      total = zero();
    }
    for (int block = 0; block < row; block += kMaxLanes) {
      for (int column = 0; column < kMaxLanes; column += 2) {
        const I both = splat_pair(residual + block + column);
        for (std::ptrdiff_t panel = 0; panel < kPanels; ++panel, factor += kPairs) {
          totals[panel] = add(totals[panel], madd(load_pairs(factor), both));
        }
      }
    }
    for (int column = 0; column < kMaxLanes; column += 2) {
      const I both = splat_pair(residual + row + column);
      for (std::ptrdiff_t panel = column / kLanes; panel < kPanels; ++panel, factor += kPairs) {
        totals[panel] = add(totals[panel], madd(load_pairs(factor), both));
      }
    }
    F total = splat(0);
    for (std::ptrdiff_t panel = 0; panel < kPanels; ++panel) {
      const F z = mul(to_float(totals[panel]), load(gains + panel * kLanes));
      total = fma(z, z, total);
    }
    squares += sum(total);
  }
  return squares;
}

// Rows 2 * Pair and 2 * Pair + 1 of a group's factors, then the rows below them.
template <int Pair>
F score_rows(const std::int16_t* factors, const float* bias, const I* y, F even, F odd) {
  if constexpr (2 * Pair == kShortlistDims) {
    return add(even, odd);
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
                                fma(a, a, even), fma(b, b, odd));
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
    const F squares = score_rows<0>(factors, affine + kPairs, pairs, splat(0), splat(0));
    store(scores, fma(squares, load(affine), load(affine + kLanes)));
    factors += kHalf * (kHalf + 1) * kPairs;
    affine += (kHalf + 1) * kPairs;
  }
}

// Which lanes hold small values cannot be foreseen, so no branch depends on that within a run.
constexpr int kMaskBits = 32;

unsigned run_at_most(const float* values, int count, float limit) {
  unsigned found = 0;
  for (int i = 0; i < kMaskBits && i < count; i += kLanes) {
    found |= at_most(load(values + i), splat(limit)) << static_cast<unsigned>(i);
  }
  return found;
}

float least(const float* values, int count) {
  F lanes = load(values);
  for (int i = kLanes; i < count; i += kLanes) {
    lanes = min(lanes, load(values + i));
  }
  return smallest(lanes);
}

int argmin(const float* values, int count) {
  const float target = least(values, count);
  for (int run = 0; run < count; run += kMaskBits) {
    if (const unsigned found = run_at_most(values + run, count - run, target); found != 0) {
      return run + lowest_bit(found);
    }
  }
  return 0;
}

int list_at_most(const float* values, int count, float limit, int* indices) {
  int listed = 0;
  for (int run = 0; run < count; run += kMaskBits) {
    for (unsigned found = run_at_most(values + run, count - run, limit); found != 0;
         found &= found - 1) {
      indices[listed++] = run + lowest_bit(found);
    }
  }
  return listed;
}
