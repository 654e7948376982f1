// From the resampled grid to a unit vector; kernels.hpp states what each kernel computes.

F tent(F a, F b, F c, F d) { return fma(add(b, c), splat(3), add(a, d)); }

F tent_across(const float* at) { return tent(load(at), load(at + 1), load(at + 2), load(at + 3)); }

void halve(const Grid& grid, float* scratch, float* cells) {
  const std::ptrdiff_t side = grid.side;
  const std::ptrdiff_t half = side / 2;
  const std::ptrdiff_t pitch = grid.pitch;
  const std::ptrdiff_t line = pitch + kMaxLanes;
  for (int plane = 0; plane < grid.planes; ++plane) {
    // All rows go down first, so that the stores have landed before the shifted loads need them.
    for (std::ptrdiff_t row = 0; row < half; ++row) {
      const float* b = grid.cells + (plane * pitch + 2 * row) * pitch;
      const float* a = row == 0 ? b : b - pitch;
      const float* d = row == half - 1 ? b + pitch : b + 2 * pitch;
      float* out = scratch + row * line + kMaxLanes / 2;
      for (std::ptrdiff_t x = 0; x < side; x += kLanes) {
        store(out + x, tent(load(a + x), load(b + x), load(b + pitch + x), load(d + x)));
      }
      out[-1] = out[0];
      out[side] = out[side - 1];
    }
    for (std::ptrdiff_t row = 0; row < half; ++row, cells += half) {
      const float* in = scratch + row * line + kMaxLanes / 2 - 1;
      for (std::ptrdiff_t x = 0; x < half; x += kLanes) {
        const F kept = evens(tent_across(in + 2 * x), tent_across(in + 2 * x + kLanes));
        store(cells + x, mul(kept, splat(1.0F / 64)));
      }
    }
  }
}

// `count` is a multiple of 2 * kMaxLanes: two sums at once hide the latency of adding.
Contrast normalize(float* cells, const float* keep, const float* grey, float grey_share, int count,
                   std::int16_t* fixed) {
  F totals[2] = {splat(0), splat(0)};
  for (int i = 0; i < count; i += 2 * kLanes) {
    totals[0] = fma(load(cells + i), load(grey + i), totals[0]);
    totals[1] = fma(load(cells + i + kLanes), load(grey + i + kLanes), totals[1]);
  }
  const float mean = sum(add(totals[0], totals[1])) * grey_share;

  F squares[2] = {splat(0), splat(0)};
  for (int i = 0; i < count; i += 2 * kLanes) {
    for (int half = 0; half < 2; ++half) {
      const int at = i + half * kLanes;
      const F centred = fma(load(cells + at), load(keep + at), mul(load(grey + at), splat(-mean)));
      store(cells + at, centred);
      squares[half] = fma(centred, centred, squares[half]);
    }
  }
  const float length2 = sum(add(squares[0], squares[1]));
  if (!(length2 < 1e37F)) {
    return Contrast::not_finite;
  }
  // Below 1e-5 of the level, contrast is float32 rounding.
  if (length2 * grey_share <= 1e-10F * mean * mean || length2 < 1e-30F) {
    return Contrast::none;
  }

  const F scale = splat(1 / sqrtf(length2));
  for (int i = 0; i < count; i += kLanes) {
    const F unit = mul(load(cells + i), scale);
    store(cells + i, unit);
    store_rounded(fixed + i, mul(unit, splat(kUnit)));
  }
  return Contrast::some;
}
