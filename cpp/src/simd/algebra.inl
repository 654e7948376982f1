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

// The panel of several records that starts at `row`, and at entry `at` of each, which moves on past
// it. The records share each broadcast of y.
template <bool Packed, int Knots>
void whiten_panel(const std::int16_t* const (&records)[Knots], std::ptrdiff_t& at, int row,
                  const std::int16_t* y, F (&z)[Knots], ReadAhead& ahead) {
  I totals[Knots];
  for (I& total : totals) {
    total = zero();
  }
  const std::int16_t* const end = y + row + kLanes;
  const std::int16_t* const whole =
      Packed && (kLanes >= kWholeColumns || row > 0) ? y + kWholeColumns : end;
  constexpr std::ptrdiff_t kStep = kLanes < kWholeColumns ? kLanes : kWholeColumns;
  constexpr int kStepLines = (kStep * kLanes + 31) / 32; // about two packed records' worth
  for (; y < whole; y += kStep) {
    advance<(Packed ? 0 : kStepLines)>(ahead);
    for (std::ptrdiff_t column = 0; column < kStep; column += 2, at += kPairs) {
      const I both = splat_pair(y + column);
      for (int knot = 0; knot < Knots; ++knot) {
        totals[knot] = add(totals[knot], madd(load_pairs(records[knot] + at), both));
      }
    }
  }
  for (; Packed && y < end; y += kStep) {
    advance<kStepLines>(ahead);
    for (std::ptrdiff_t column = 0; column < kStep; column += 4, at += kPairs) {
      const I first = splat_pair(y + column);
      const I second = splat_pair(y + column + 2);
      for (int knot = 0; knot < Knots; ++knot) {
        const I four = load_pairs(records[knot] + at);
        totals[knot] = add(totals[knot], add(madd(four, first), madd(raise_bytes(four), second)));
      }
    }
  }
  for (int knot = 0; knot < Knots; ++knot) {
    const auto* affine = reinterpret_cast<const float*>(records[knot] + at);
    z[knot] = sub(mul(to_float(totals[knot]), load(affine)), load(affine + kLanes));
  }
  at += 2 * kPairs;
}

template <bool Packed>
float whiten(const std::int16_t* record, int size, const std::int16_t* y, float limit, float* z) {
  ReadAhead idle{};
  F squares = splat(0);
  std::ptrdiff_t at = 0;
  for (int row = 0; row < size; row += kLanes) {
    F panel[1];
    whiten_panel<Packed>({record}, at, row, y, panel, idle);
    store(z + row, panel[0]);
    squares = fma(panel[0], panel[0], squares);
    if ((row + kLanes) % kMaxLanes == 0 && sum(squares) > limit) {
      break;
    }
  }
  return sum(squares);
}

template <bool Packed>
void whiten_four(const std::int16_t* const* given, int size, const std::int16_t* y, float* const* z,
                 ReadAhead& shared) {
  ReadAhead ahead = {shared.next, shared.end}; // in registers
  const std::int16_t* const records[4] = {given[0], given[1], given[2], given[3]};
  std::ptrdiff_t at = 0;
  for (int row = 0; row < size; row += kLanes) {
    F panel[4];
    whiten_panel<Packed>(records, at, row, y, panel, ahead);
    for (int knot = 0; knot < 4; ++knot) {
      store(z[knot] + row, panel[knot]);
    }
  }
  shared.next = ahead.next;
}

template <bool Packed> constexpr Whitening kWhitening = {whiten<Packed>, whiten_four<Packed>};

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

float dot(const float* a, const float* b, int count) {
  F total = splat(0);
  for (int i = 0; i < count; i += kLanes) {
    total = fma(load(a + i), load(b + i), total);
  }
  return sum(total);
}

Sextic sextic(const float* const* z, int count) {
  // The products of the cubic's coefficients c0 to c3, each over its kScale.
  F sums[4][4];
  for (auto& row : sums) {
    for (F& total : row) {
      total = splat(0);
    }
  }
  for (int i = 0; i < count; i += kLanes) {
    const F inner = add(load(z[2] + i), load(z[1] + i));
    const F near = sub(load(z[2] + i), load(z[1] + i));
    const F bend = sub(add(load(z[3] + i), load(z[0] + i)), inner);
    const F jerk = fma(near, splat(-3), sub(load(z[3] + i), load(z[0] + i)));
    const F terms[4] = {fma(bend, splat(-1.0F / 8), inner), fma(jerk, splat(-1.0F / 24), near),
                        bend, jerk};
    for (int a = 0; a < 4; ++a) {
      for (int b = a; b < 4; ++b) {
        sums[a][b] = fma(terms[a], terms[b], sums[a][b]);
      }
    }
  }
  constexpr float kScale[4] = {0.5F, 1, 0.25F, 1.0F / 6};
  const auto gram = [&](int a, int b, float times) {
    return mul(sums[a][b], splat(times * kScale[a] * kScale[b]));
  };
  // The central differences at the inner knots are c1 -+ c2 + 7 c3 / 4.
  const F even =
      add(add(gram(1, 1, 1), gram(2, 2, 1)), add(gram(1, 3, 3.5F), gram(3, 3, 49.0F / 16)));
  const float odd = sum(add(gram(1, 2, 2), gram(2, 3, 3.5F)));
  return {{sum(gram(0, 0, 1)), sum(gram(0, 1, 2)), sum(add(gram(0, 2, 2), gram(1, 1, 1))),
           sum(add(gram(0, 3, 2), gram(1, 2, 2))), sum(add(gram(1, 3, 2), gram(2, 2, 1))),
           sum(gram(2, 3, 2)), sum(gram(3, 3, 1))},
          sum(sums[1][1]),
          {sum(even) - odd, sum(even) + odd}};
}
