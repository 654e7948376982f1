// Matrix and vector kernels; kernels.hpp states what each computes.

constexpr std::ptrdiff_t kPairs = std::ptrdiff_t{2} * kLanes; // int16 values in an I

EIGENPOSE_HOT void quantize(const float* x, int count, float scale, std::int16_t* fixed) {
  for (int i = 0; i < count; i += kMaxLanes) {
    F scaled[kMaxLanes / kLanes];
    for (int part = 0; part < kMaxLanes / kLanes; ++part) {
      scaled[part] = mul(load(x + i + part * kLanes), splat(scale));
    }
    store_rounded(fixed + i, scaled);
  }
}

EIGENPOSE_HOT void subtract_blend(const std::int16_t* from, float kept, const std::int16_t* rows,
                                  const float* weights, float share, int size, std::int16_t* out) {
  const auto factor = [](float value) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is positive, and lround is a call
    return splat16(static_cast<int>(value * 32767.4F + 32768.5F) - 32768);
  };
  const I own = factor(kept);
  const I factors[4] = {factor(-share * weights[0]), factor(-share * weights[1]),
                        factor(-share * weights[2]), factor(-share * weights[3])};
  for (std::ptrdiff_t i = 0; i < size; i += kPairs) {
    const auto term = [&](std::ptrdiff_t row) {
      return mul16_rounded(load_pairs(rows + row * size + i), factors[row]);
    };
    const I blend = add16(add16(term(0), term(1)), add16(term(2), term(3)));
    const I total = add16(mul16_rounded(load_pairs(from + i), own), blend);
    std::memcpy(out + i, &total, sizeof total);
  }
}

template <int Count>
void dots_of(const std::int16_t* rows, const float* gains, const float* offsets,
             std::ptrdiff_t size, const std::int16_t* y, float* out) {
  I totals[Count];
  for (std::ptrdiff_t row = 0; row < Count; ++row) {
    totals[row] = madd(load_pairs(rows + row * size), load_pairs(y));
  }
  for (std::ptrdiff_t i = kPairs; i < size; i += kPairs) {
    const I pairs = load_pairs(y + i);
    for (std::ptrdiff_t row = 0; row < Count; ++row) {
      totals[row] = add(totals[row], madd(load_pairs(rows + row * size + i), pairs));
    }
  }
  F sums[Count];
  for (int row = 0; row < Count; ++row) {
    sums[row] = to_float(totals[row]);
  }
  // Each round halves the lanes that a row has.
  std::ptrdiff_t vectors = Count;
  for (int lanes = kLanes; lanes > 1; lanes /= 2) {
    const std::ptrdiff_t second = vectors > 1 ? 1 : 0;
    vectors = (vectors + 1) / 2;
    for (std::ptrdiff_t i = 0; i < vectors; ++i) {
      sums[i] = pair_sums(sums[2 * i], sums[2 * i + second]);
    }
  }
  for (std::ptrdiff_t i = 0; i < Count; i += kLanes) {
    store(out + i, fma(sums[i / kLanes], load(gains + i), load(offsets + i)));
  }
}

EIGENPOSE_HOT EIGENPOSE_FLATTEN void dots(const std::int16_t* rows, const float* gains,
                                          const float* offsets, int count, int size,
                                          const std::int16_t* y, float* out) {
  if (count == kRowsAtOnce) {
    dots_of<kRowsAtOnce>(rows, gains, offsets, size, y, out);
  } else {
    dots_of<kRowsAtOnce / 2>(rows, gains, offsets, size, y, out);
  }
}

// The squares of kMaxLanes rows, whose diagonal starts at column `row`. Two panels, or one of the
// widest, share each broadcast of the residual.
inline F whiten_rows(const std::int16_t*& factor, const float* gains, int row,
                     const std::int16_t* residual, F squares) {
  constexpr std::ptrdiff_t kPanels = kMaxLanes / kLanes;
  const std::int16_t* entries = factor + std::ptrdiff_t{row} * kMaxLanes;
  const std::int16_t* before = factor;
  I totals[kPanels];
  for (int column = 0; column < kMaxLanes; column += 2) {
    const I both = splat_pair(residual + row + column);
    for (std::ptrdiff_t panel = column / kLanes; panel < kPanels; ++panel, entries += kPairs) {
      const I term = madd(load_pairs(entries), both);
      totals[panel] = column == 0 ? term : add(totals[panel], term);
    }
  }
  factor = entries;
  for (int block = 0; block < row; block += kMaxLanes) {
    for (int column = 0; column < kMaxLanes; column += 2) {
      const I both = splat_pair(residual + block + column);
      for (std::ptrdiff_t panel = 0; panel < kPanels; ++panel, before += kPairs) {
        totals[panel] = add(totals[panel], madd(load_pairs(before), both));
      }
    }
  }
  for (std::ptrdiff_t panel = 0; panel < kPanels; ++panel) {
    const F z = mul(to_float(totals[panel]), load(gains + row + panel * kLanes));
    squares = fma(z, z, squares);
  }
  return squares;
}

EIGENPOSE_HOT EIGENPOSE_FLATTEN float whiten(const std::int16_t* factor, const float* gains,
                                             int size, const std::int16_t* residual, float limit) {
  F squares = splat(0);
  for (int row = 0;; row += 2 * kMaxLanes) {
    squares = whiten_rows(factor, gains, row, residual, squares);
    squares = whiten_rows(factor, gains, row + kMaxLanes, residual, squares);
    if (row + 2 * kMaxLanes >= size || (limit < 1e30F && sum(squares) > limit)) {
      return sum(squares);
    }
  }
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

EIGENPOSE_HOT void score(const std::int16_t* factors, const float* affine, int count,
                         const std::int16_t* y, float* scores) {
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

EIGENPOSE_HOT float least(const float* values, int count) {
  F lanes = load(values);
  for (int i = kLanes; i < count; i += kLanes) {
    lanes = min(lanes, load(values + i));
  }
  return smallest(lanes);
}

EIGENPOSE_HOT int argmin(const float* values, int count) {
  const float target = least(values, count);
  for (int run = 0; run < count; run += kMaskBits) {
    if (const unsigned found = run_at_most(values + run, count - run, target); found != 0) {
      return run + lowest_bit(found);
    }
  }
  return 0;
}

EIGENPOSE_HOT int list_at_most(const float* values, int count, float limit, int* indices) {
  int listed = 0;
  for (int run = 0; run < count; run += kMaskBits) {
    for (unsigned found = run_at_most(values + run, count - run, limit); found != 0;
         found &= found - 1) {
      indices[listed++] = run + lowest_bit(found);
    }
  }
  return listed;
}
