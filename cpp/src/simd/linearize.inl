// The sums of a fit's least-squares problems; fit_kernels.hpp states what each kernel computes.

Spread spread(const Cells& given) {
  const Cells c = given;
  // The second round is about the first one's mean, so that a high level costs no precision.
  Spread out = {0, 0, 0};
  for (int round = 0; round < 2; ++round) {
    V area = 0.0F, first = 0.0F, second = 0.0F;
    for (int k = 0; k < c.live_count; ++k) {
      const V off = at(c.seen + c.live[k]) - out.mean;
      const V weight = at(c.surround + c.live[k]);
      const V square = off * off;
      area += if_known(square, weight);
      first += if_known(square, weight * off);
      second += if_known(square, weight * square);
    }
    out.area = summed(area);
    const float shift = summed(first) / out.area;
    out.mean += shift;
    out.variance = summed(second) / out.area - shift * shift;
    if (out.variance > 0.01F * shift * shift) {
      break;
    }
  }
  return out;
}

void meter(const Cells& given, float unit, float level, float variance, Normal& out) {
  constexpr int kColumns = kBackdrop + 1;
  const Cells c = given;
  for (std::ptrdiff_t i = c.begin; i < c.end; i += kLanes) {
    put(c.seen + i, at(c.seen + i) * unit + level);
  }
  V sums[kColumns * kColumns];
  EIGENPOSE_UNROLL
  for (V& entry : sums) {
    entry = 0.0F;
  }
  for (int k = 0; k < c.live_count; ++k) {
    const std::ptrdiff_t i = c.live[k];
    const V seen = at(c.seen + i);
    const V open = 1.0F - at(c.opacity + i);
    const V weight = if_known(seen * seen, at(c.surround + i) / (1.0F + open * open));
    const V row[kColumns] = {if_known(seen * seen, seen), at(c.ink + i), at(c.opacity + i), open};
    EIGENPOSE_UNROLL
    for (int entry = 0; entry < kColumns * kColumns; ++entry) {
      if (entry / kColumns <= entry % kColumns) {
        sums[entry] += weight * row[entry / kColumns] * row[entry % kColumns];
      }
    }
  }
  EIGENPOSE_UNROLL
  for (int entry = 0; entry < kColumns * kColumns; ++entry) {
    out.products[entry / kColumns][entry % kColumns] = summed(sums[entry]) / variance;
  }
}

// Weighted means of squares, well inside the outline and well outside it.
class Sides {
public:
  void add(V opacity, V weight, V weighted_square) {
    const V open = 1.0F - opacity;
    const V shares[2] = {opacity * opacity * opacity, open * open * open};
    for (int side = 0; side < 2; ++side) {
      squares_[side] += shares[side] * weighted_square;
      areas_[side] += shares[side] * weight;
    }
  }
  [[nodiscard]] Scatter means() const {
    return {summed(squares_[0]) / (summed(areas_[0]) + 1e-6F),
            summed(squares_[1]) / (summed(areas_[1]) + 1e-6F)};
  }

private:
  V squares_[2] = {0.0F, 0.0F}, areas_[2] = {0.0F, 0.0F};
};

constexpr int kChunk = 256 / kLanes; // vectors of cells whose rows stay in the first cache

// Reads the cells as they are.
struct Plain {
  [[nodiscard]] static V one() { return 1.0F; }
  [[nodiscard]] static V value(const float* cell) { return at(cell); }
  [[nodiscard]] static V weight(const float* cell) { return at(cell); }
  [[nodiscard]] static V opacity(const float* cell) { return at(cell); }
};

// Reads each cell less a share of its neighbour.
struct Differenced {
  std::ptrdiff_t lag;
  float share;

  [[nodiscard]] V one() const { return 1 - share; }
  [[nodiscard]] V value(const float* cell) const { return at(cell) - share * at(cell + lag); }
  [[nodiscard]] V weight(const float* cell) const { return least_of(at(cell), at(cell + lag)); }
  [[nodiscard]] V opacity(const float* cell) const { return least_of(at(cell), at(cell + lag)); }
};

template <class Reader> void add_scatter(const Cells c, Reader read, Sides& all) {
  Sides sides = all;
  for (int k = 0; k < c.live_count; ++k) {
    const std::ptrdiff_t i = c.live[k];
    const V residual = read.value(c.seen + i) - read.value(c.expected + i);
    const V square = residual * residual;
    const V weight = read.weight(c.surround + i);
    sides.add(read.opacity(c.opacity + i), if_known(square, weight),
              if_known(square, weight * square));
  }
  all = sides;
}

Scatter scatter(const Cells& cells, float correlation) {
  Sides sides;
  if (correlation == 0) {
    add_scatter(cells, Plain{}, sides);
  } else {
    add_scatter(cells, Differenced{1, correlation}, sides);
    add_scatter(cells, Differenced{cells.columns, correlation}, sides);
  }
  return sides.means();
}

// What a row of the problem is made from, for one vector of cells.
struct Weighed {
  V residual, along_x, along_y, weight;
};

template <class Reader>
Weighed weigh_cells(const Cells& c, const Light& light, Reader read, std::ptrdiff_t i,
                    Sides& sides) {
  // The mean of the two gradients converges from further away than either.
  const auto along = [&](std::ptrdiff_t step) {
    return (read.value(c.expected + i + step) - read.value(c.expected + i - step)) +
           (read.value(c.seen + i + step) - read.value(c.seen + i - step));
  };
  const V along_x = along(1);
  const V along_y = along(c.columns);
  const V off = read.value(c.seen + i) - read.value(c.expected + i);
  const V any = off + along_x + along_y;
  const auto known = [test = any * any](V value) { return if_less(test, 1e12F, value); };
  const V used = known(read.weight(c.surround + i));
  const V opacity = read.opacity(c.opacity + i);
  const V variance = light.noise + (1.0F - opacity) * (1.0F - opacity) * light.clutter;
  const V square = known(off * off);
  const V weight = used * ((kFreedom + 1) * light.cutoff) /
                   ((kFreedom * variance + square) * (light.cutoff + square));
  sides.add(opacity, used, weight * (variance * square));
  return {known(off), known(along_x), known(along_y), weight};
}

template <int Terms, class Reader>
void design(const Cells& c, const Light& light, Reader read, std::ptrdiff_t i, const Weighed& own,
            V* row) {
  const V scale = root(own.weight);
  const V along_x = own.along_x * -0.25F * scale;
  const V along_y = own.along_y * -0.25F * scale;
  const V u = at(c.u + i);
  const V v = at(c.v + i);
  const V ink = read.value(c.ink + i) * scale;
  const V opacity = read.value(c.opacity + i);
  row[kResidual] = own.residual * scale;
  row[kGain] = ink;
  row[kOffset] = opacity * scale;
  row[kBackdrop] = (read.one() - opacity) * scale;
  row[kRampX] = ink * u;
  row[kRampY] = ink * v;
  row[kShiftX] = along_x;
  row[kShiftY] = along_y;
  row[kScale] = along_x * u + along_y * v;
  row[kRoll] = along_x * v - along_y * u;
  const auto slope = [&](const float* by) {
    return (light.gain * read.value(by + i) +
            (light.offset - light.backdrop) * read.value(by + c.count + i)) *
           scale;
  };
  row[kTurn] = slope(c.slopes[0]);
  if constexpr (Terms > kBlurX) {
    const auto bend = [&, p = c.expected + i](std::ptrdiff_t step) {
      return (read.value(p + step) + read.value(p - step) - 2.0F * read.value(p)) * scale;
    };
    row[kBlurX] = bend(1);
    row[kBlurY] = bend(c.columns);
  }
  if constexpr (Terms > kTilt) {
    row[kTilt] = slope(c.slopes[1]);
  }
}

// Adds the products of three columns from A on with four from B on, which fill the registers, and
// then those of the blocks after that one.
template <int Terms, int A, int B>
void add_products(const V (*rows)[Terms], int count, bool adding, V (&sums)[Terms][Terms]) {
  constexpr auto wanted = [](int k) { return A + k % 3 <= B + k / 3 && B + k / 3 < Terms; };
  V block[12];
  EIGENPOSE_UNROLL
  for (int k = 0; k < 12; ++k) {
    block[k] = wanted(k) && adding ? sums[A + k % 3][B + k / 3] : V(0.0F);
  }
#pragma GCC unroll 1
  for (int i = 0; i < count; ++i) {
    EIGENPOSE_UNROLL
    for (int k = 0; k < 12; ++k) {
      if (wanted(k)) {
        block[k] = fma(rows[i][A + k % 3].lanes, rows[i][B + k / 3].lanes, block[k].lanes);
      }
    }
  }
  EIGENPOSE_UNROLL
  for (int k = 0; k < 12; ++k) {
    if (wanted(k)) {
      sums[A + k % 3][B + k / 3] = block[k];
    }
  }
  if constexpr (B + 4 < Terms) {
    add_products<Terms, A, B + 4>(rows, count, adding, sums);
  } else if constexpr (A + 3 < Terms) {
    add_products<Terms, A + 3, A + 3>(rows, count, adding, sums);
  }
}

template <int Terms, class Reader>
EIGENPOSE_FLATTEN void add_rows(const Cells cells, const Light light, Reader read, bool adding,
                                V (&sums)[Terms][Terms], Sides& all) {
  Sides sides = all;
  for (int first = 0; first == 0 || first < cells.live_count; first += kChunk) {
    const int count = cells.live_count - first < kChunk ? cells.live_count - first : kChunk;
    // Two loops, so that a square root does not wait for its division.
    Weighed weighed[kChunk];
    for (int k = 0; k < count; ++k) {
      weighed[k] = weigh_cells(cells, light, read, cells.live[first + k], sides);
    }
    V rows[kChunk][Terms];
    for (int k = 0; k < count; ++k) {
      design<Terms>(cells, light, read, cells.live[first + k], weighed[k], rows[k]);
    }
    add_products<Terms, 0, 0>(rows, count, adding || first > 0, sums);
  }
  all = sides;
}

template <int Terms> void linearize_terms(const Cells& cells, const Light& light, Normal& out) {
  V sums[Terms][Terms];
  Sides sides;
  if (light.correlation == 0) {
    add_rows(cells, light, Plain{}, false, sums, sides);
  } else {
    add_rows(cells, light, Differenced{1, light.correlation}, false, sums, sides);
    add_rows(cells, light, Differenced{cells.columns, light.correlation}, true, sums, sides);
  }
  for (int a = 0; a < Terms; ++a) {
    for (int b = a; b < Terms; ++b) {
      out.products[a][b] = summed(sums[a][b]);
    }
  }
  out.scatter = sides.means();
}

void linearize(const Cells& cells, const Light& light, int terms, Normal& out) {
  (terms == kBlurX  ? linearize_terms<kBlurX>
   : terms == kTilt ? linearize_terms<kTilt>
                    : linearize_terms<kTerms>)(cells, light, out);
}
