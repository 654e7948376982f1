// Fitting a drawn view; fit_kernels.hpp states what each kernel computes. The loops are plain, and
// compilers vectorize them for the instruction set at hand.

void blend(const std::uint8_t* const* runs, const float* weights, int count, int length,
           float* __restrict out) {
  for (int run = 0; run < count; run += 2) {
    const int second = run + 1 < count ? run + 1 : run;
    const std::uint8_t* __restrict const a = runs[run];
    const std::uint8_t* __restrict const b = runs[second];
    const float first_weight = weights[run];
    const float second_weight = second > run ? weights[second] : 0;
    const float kept = run == 0 ? 0 : 1;
    for (int i = 0; i < length; ++i) {
      out[i] = out[i] * kept + static_cast<float>(a[i]) * first_weight +
               static_cast<float>(b[i]) * second_weight;
    }
  }
}

float within(float value, float least, float most) {
  value = value > least ? value : least;
  return value < most ? value : most;
}

void sample(const Picture& picture, const Sampling& given, const Cells& cells, float* out) {
  constexpr int kRun = 128;
  const Sampling map = given;
  const float right = static_cast<float>(picture.width) - 1.001F;
  const float bottom = static_cast<float>(picture.height) - 1.001F;
  const auto pitch = static_cast<int>(picture.pitch);
  for (int first = 0; first < cells.count; first += kRun) {
    const int run = cells.count - first < kRun ? cells.count - first : kRun;
    const float* const u = cells.u + first;
    const float* const v = cells.v + first;
    int at[kRun];
    float across[kRun];
    float down[kRun];
    for (int i = 0; i < run; ++i) {
      const float x = within(map.x + map.x_u * u[i] + map.x_v * v[i], 0, right);
      const float y = within(map.y + map.y_u * u[i] + map.y_v * v[i], 0, bottom);
      at[i] = static_cast<int>(y) * pitch + static_cast<int>(x);
      across[i] = x - static_cast<float>(static_cast<int>(x));
      down[i] = y - static_cast<float>(static_cast<int>(y));
    }
    float upper[kRun][2];
    float lower[kRun][2];
    const float* const pixels = picture.pixels;
    for (int i = 0; i < run; ++i) {
      std::memcpy(upper[i], pixels + at[i], sizeof upper[i]);
      std::memcpy(lower[i], pixels + at[i] + pitch, sizeof lower[i]);
    }
    for (int i = 0; i < run; ++i) {
      const float top = upper[i][0] + across[i] * (upper[i][1] - upper[i][0]);
      const float under = lower[i][0] + across[i] * (lower[i][1] - lower[i][0]);
      out[first + i] = (top + down[i] * (under - top)) * map.unit + map.level;
    }
  }
}

void smooth(const Picture& from, float* line, const Picture& to) {
  const std::ptrdiff_t width = from.width;
  for (std::ptrdiff_t y = 0; y < from.height; ++y) {
    const float* const row = from.pixels + y * from.pitch;
    const float* const above = y > 0 ? row - from.pitch : row;
    const float* const below = y + 1 < from.height ? row + from.pitch : row;
    for (std::ptrdiff_t x = 0; x < width; x += kLanes) {
      store(line + 1 + x, fma(load(row + x), splat(2), add(load(above + x), load(below + x))));
    }
    line[0] = line[1];
    line[width + 1] = line[width];
    for (std::ptrdiff_t x = 0; x < width; x += kLanes) {
      const F sum = fma(load(line + 1 + x), splat(2), add(load(line + x), load(line + 2 + x)));
      store(to.pixels + y * to.pitch + x, mul(sum, splat(1.0F / 16)));
    }
  }
}

void shade(const Cells& given, const Light& given_light) {
  const Cells c = given;
  const Light light = given_light;
  EIGENPOSE_INDEPENDENT
  for (int i = 0; i < c.count; ++i) {
    c.expected[i] = c.ink[i] * (light.gain + light.ramp_x * c.u[i] + light.ramp_y * c.v[i]) +
                    c.opacity[i] * (light.offset - light.backdrop) + light.backdrop;
  }
}

float total(const float* values, int count) {
  F sums[2] = {splat(0), splat(0)};
  for (int i = 0; i < count; i += 2 * kLanes) {
    sums[0] = add(sums[0], load(values + i));
    sums[1] = add(sums[1], load(values + i + kLanes));
  }
  return sum(add(sums[0], sums[1]));
}

constexpr int kChunk = 256; // cells whose columns stay in the first cache

// The columns, and after them the sums for the two variances.
struct Design {
  alignas(kCacheLine) float columns[kTerms + 5][kChunk];
};

template <int Terms>
void design_chunk(const Cells& c, const Light& light, float freedom, int first, int length,
                  Design& design) {
  auto& out = design.columns;
  const int down = c.columns;
  EIGENPOSE_INDEPENDENT
  for (int at = 0; at < length; ++at) {
    const int i = first + at;
    const float* const p = c.expected + i;
    const float* const s = c.seen + i;
    const float bend_x = p[1] + p[-1] - 2 * p[0];
    const float bend_y = p[down] + p[-down] - 2 * p[0];
    // The mean of the two gradients converges from further away than either.
    float along_x = -0.25F * (p[1] - p[-1] + s[1] - s[-1]);
    float along_y = -0.25F * (p[down] - p[-down] + s[down] - s[-down]);
    float residual = s[0] - p[0] - light.blur_x * bend_x - light.blur_y * bend_y;
    const bool valid = fabsf(residual) + fabsf(along_x) + fabsf(along_y) < 1e6F; // so not NaN
    residual = valid ? residual : 0;
    along_x = valid ? along_x : 0;
    along_y = valid ? along_y : 0;
    const float used = valid ? c.surround[i] : 0;

    const float opacity = c.opacity[i];
    const float open = 1 - opacity;
    const float variance = light.noise + open * open * light.clutter;
    const float weight =
        used * (freedom + 1) * light.cutoff /
        ((freedom * variance + residual * residual) * (light.cutoff + residual * residual));
    const float root = sqrtf(weight);
    const float ink = c.ink[i] * root;
    out[kResidual][at] = residual * root;
    out[kGain][at] = ink;
    out[kOffset][at] = opacity * root;
    out[kBackdrop][at] = open * root;
    out[kRampX][at] = ink * c.u[i];
    out[kRampY][at] = ink * c.v[i];
    if constexpr (Terms > kShiftX) {
      along_x *= root;
      along_y *= root;
      out[kShiftX][at] = along_x;
      out[kShiftY][at] = along_y;
      out[kScale][at] = along_x * c.u[i] + along_y * c.v[i];
      out[kRoll][at] = along_x * c.v[i] - along_y * c.u[i];
      const float step = light.offset - light.backdrop;
      out[kTurn][at] = (light.gain * c.slopes[0][i] + step * c.slopes[0][c.count + i]) * root;
      out[kTilt][at] = (light.gain * c.slopes[1][i] + step * c.slopes[1][c.count + i]) * root;
    }
    if constexpr (Terms > kBlurX) {
      out[kBlurX][at] = bend_x * root;
      out[kBlurY][at] = bend_y * root;
      out[kTerms][at] = 0;
    }
    const float square = weight * variance * residual * residual;
    const float inside = opacity * opacity * opacity;
    const float outside = open * open * open;
    out[kTerms + 1][at] = inside * square;
    out[kTerms + 2][at] = inside * used;
    out[kTerms + 3][at] = outside * square;
    out[kTerms + 4][at] = outside * used;
  }
}

template <int Terms>
void linearize_terms(const Cells cells, const Light light, float freedom, Normal& out) {
  Design design;
  F sums[Terms][Terms];
  for (auto& row : sums) {
    for (F& entry : row) {
      entry = splat(0);
    }
  }
  float shown[4] = {0, 1e-6F, 0, 1e-6F};
  for (int first = 0; first < cells.count; first += kChunk) {
    const int length = cells.count - first < kChunk ? cells.count - first : kChunk;
    design_chunk<Terms>(cells, light, freedom, first, length, design);
    for (int which = 0; which < 4; ++which) {
      shown[which] += total(design.columns[kTerms + 1 + which], length);
    }
    // Three columns by three fill the registers.
    for (int a = 0; a < Terms; a += 3) {
      for (int b = a; b < Terms; b += 3) {
        F block[9];
        for (int k = 0; k < 9; ++k) {
          block[k] = sums[a + k / 3][b + k % 3];
        }
        for (int i = 0; i < length; i += kLanes) {
          for (int k = 0; k < 9; ++k) {
            block[k] = fma(load(design.columns[a + k / 3] + i), load(design.columns[b + k % 3] + i),
                           block[k]);
          }
        }
        for (int k = 0; k < 9; ++k) {
          sums[a + k / 3][b + k % 3] = block[k];
        }
      }
    }
  }
  for (int a = 0; a <= kTerms; ++a) {
    for (int b = a; b <= kTerms; ++b) {
      out.products[a][b] = b < Terms ? sum(sums[a][b]) : 0;
    }
  }
  out.noise = shown[0] / shown[1];
  out.clutter = shown[2] / shown[3];
}

void linearize(const Cells& cells, const Light& light, int terms, float freedom, Normal& out) {
  if (terms <= kShiftX) {
    linearize_terms<kShiftX>(cells, light, freedom, out);
  } else if (terms <= kBlurX) {
    linearize_terms<kBlurX>(cells, light, freedom, out);
  } else {
    linearize_terms<kTerms + 1>(cells, light, freedom, out);
  }
}

void compare(const Cells& given, const Light& given_light, float* miss, float* both, float* drawn) {
  constexpr float kOutline = 0.3F; // its weight beside the inside's; strangers often share it
  constexpr float kFaint = 0.35F;  // of the mean squared gradient: a weaker one counts for less
  const Cells c = given;
  const Light light = given_light;
  const int down = c.columns;
  EIGENPOSE_INDEPENDENT
  for (int i = 0; i < c.count; ++i) {
    const float* const p = c.expected + i;
    const float* const a = c.opacity + i;
    miss[i] = p[0] + light.blur_x * (p[1] + p[-1] - 2 * p[0]) +
              light.blur_y * (p[down] + p[-down] - 2 * p[0]);
    const float around = (a[1] + a[-1] + a[down] + a[-down]) * 0.25F;
    const float inside = (around * around) * (around * around) * (around * around) * c.surround[i];
    const float x = p[1] - p[-1];
    const float y = p[down] - p[-down];
    const float weight = inside + kOutline * (within(4 * around, 0, 1) * c.surround[i] - inside);
    both[i] = weight * (x * x + y * y);
    drawn[i] = weight;
  }
  const float faint = kFaint * total(both, c.count) / (total(drawn, c.count) + 1e-6F) + 1e-12F;
  // The outline says little where the backdrop has edges of its own.
  const float outline = kOutline * faint / (faint + 4 * light.clutter);
  std::memcpy(c.expected, miss, sizeof(float) * c.count);
  EIGENPOSE_INDEPENDENT
  for (int i = 0; i < c.count; ++i) {
    const float* const p = c.expected + i;
    const float* const s = c.seen + i;
    const float* const a = c.opacity + i;
    const float around = (a[1] + a[-1] + a[down] + a[-down]) * 0.25F;
    const float inside = (around * around) * (around * around) * (around * around) * c.surround[i];
    const float weight = inside + outline * (within(4 * around, 0, 1) * c.surround[i] - inside);
    const float px = p[1] - p[-1];
    const float py = p[down] - p[-down];
    const float sx = s[1] - s[-1];
    const float sy = s[down] - s[-down];
    const float p2 = px * px + py * py;
    const float s2 = sx * sx + sy * sy;
    const float p_rate = 1 / (p2 + faint);
    const float s_rate = 1 / (s2 + faint);
    const float squares = weight * (p2 * p_rate + s2 * s_rate);
    const float agreement = 2 * weight * (px * sx + py * sy) * sqrtf(p_rate * s_rate);
    const bool valid = squares < 3; // so not NaN
    miss[i] = valid ? squares - agreement : 0;
    both[i] = valid ? squares : 0;
    drawn[i] = weight * p2 * p_rate;
  }
}

float mismatch(const std::uint8_t* view, const float* target, const float* weights, int count) {
  F sums[3] = {splat(1e-9F), splat(0), splat(0)};
  for (int first = 0; first < count; first += kChunk) {
    const int length = count - first < kChunk ? count - first : kChunk;
    alignas(kCacheLine) float off[kChunk];
    for (int i = 0; i < length; ++i) {
      off[i] = target[first + i] - static_cast<float>(view[first + i]);
    }
    for (int i = 0; i < length; i += kLanes) {
      const F weighted = mul(load(off + i), load(weights + first + i));
      sums[0] = add(sums[0], load(weights + first + i));
      sums[1] = add(sums[1], weighted);
      sums[2] = fma(weighted, load(off + i), sums[2]);
    }
  }
  return sum(sums[2]) - sum(sums[1]) * sum(sums[1]) / sum(sums[0]);
}

constexpr FitKernels kFitKernels = {blend,   sample,   smooth, shade, linearize,
                                    compare, mismatch, scan,   total, features};
