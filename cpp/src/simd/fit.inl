// Drawing a view beside a frame; fit_kernels.hpp states what each kernel computes.

#include "lanes.inl"

template <int Runs>
void blend_runs(const std::uint8_t* const* given, const float* weights, int length, float* out) {
  const std::uint8_t* runs[Runs];
  V scales[Runs];
  for (int run = 0; run < Runs; ++run) {
    runs[run] = given[run];
    scales[run] = weights[run];
  }
#pragma GCC unroll 2
  for (std::ptrdiff_t i = 0; i < length; i += kLanes) {
    V value = scales[0] * bytes_to_floats(runs[0] + i);
    for (int run = 1; run < Runs; ++run) {
      value += scales[run] * bytes_to_floats(runs[run] + i);
    }
    put(out + i, value);
  }
}

void blend(const std::uint8_t* const* runs, const float* weights, int count, int length,
           float* out) {
  (count == 1   ? blend_runs<1>
   : count == 2 ? blend_runs<2>
                : blend_runs<4>)(runs, weights, length, out);
}

int list_live(const float* surround, int count, int* live) {
  int found = 0;
  for (int i = 0; i < count; i += kLanes) {
    live[found] = i;
    found += at_most(splat(1e-30F), load(surround + i)) != 0 ? 1 : 0;
  }
  return found;
}

float within(float value, float least, float most) {
  value = value > least ? value : least;
  return value < most ? value : most;
}

void sample(const Picture& picture, const Sampling& given, const Cells& cells, float* out) {
  constexpr int kRun = 256;
  const Sampling map = given;
  const float right = static_cast<float>(picture.width) - 1.001F;
  const float bottom = static_cast<float>(picture.height) - 1.001F;
  const auto pitch = static_cast<int>(picture.pitch);
  const float* const upper = picture.pixels;
  const float* const lower = upper + pitch;
  for (int first = cells.begin; first < cells.end; first += kRun) {
    const int run = cells.end - first < kRun ? cells.end - first : kRun;
    const float* const u = cells.u + first;
    const float* const v = cells.v + first;
    alignas(kCacheLine) int places[kRun];
    alignas(kCacheLine) float across[kRun];
    alignas(kCacheLine) float down[kRun];
    for (int i = 0; i < run; ++i) {
      const float x = within(map.x + map.x_u * u[i] + map.x_v * v[i], 0, right);
      const float y = within(map.y + map.y_u * u[i] + map.y_v * v[i], 0, bottom);
      places[i] = static_cast<int>(y) * pitch + static_cast<int>(x);
      across[i] = x - static_cast<float>(static_cast<int>(x));
      down[i] = y - static_cast<float>(static_cast<int>(y));
    }
    for (int i = 0; i < run; i += kLanes) {
      const auto along = [&](const float* row) {
        F pair[2];
        load_neighbours(row, places + i, pair);
        return V(pair[0]) + at(across + i) * sub(pair[1], pair[0]);
      };
      const V top = along(upper);
      put(out + first + i, (top + at(down + i) * (along(lower) - top)) * map.unit + map.level);
    }
  }
}

void smooth(const Picture& given, const Picture& given_to) {
  const Picture from = given;
  const Picture to = given_to;
  for (std::ptrdiff_t y = 0; y < from.height; ++y) {
    float* const row = from.pixels + y * from.pitch;
    row[-1] = row[0];
    row[from.width] = row[from.width - 1];
  }
  for (std::ptrdiff_t x = 0; x < from.width; x += kLanes) {
    const auto across = [&](std::ptrdiff_t y) {
      const float* const pixel = from.pixels + y * from.pitch + x;
      return (at(pixel - 1) + at(pixel + 1)) * (1.0F / 16) + at(pixel) * (1.0F / 8);
    };
    V own = across(0);
    V with_above = own + own;
    for (std::ptrdiff_t y = 0; y + 1 < from.height; ++y) {
      const V below = across(y + 1);
      put(to.pixels + y * to.pitch + x, with_above + (own + below));
      with_above = own + below;
      own = below;
    }
    put(to.pixels + (from.height - 1) * to.pitch + x, with_above + own + own);
  }
}

void shade(const Cells& given, const Light& given_light) {
  const Cells c = given;
  const Light light = given_light;
  const bool blurs = light.blur_x != 0 || light.blur_y != 0;
  float* const sharp = blurs ? c.scratch : c.expected;
  for (std::ptrdiff_t i = c.begin; i < c.end; i += kLanes) {
    const V gain = light.gain + light.ramp_x * at(c.u + i) + light.ramp_y * at(c.v + i);
    put(sharp + i, light.backdrop + at(c.ink + i) * gain +
                       at(c.opacity + i) * (light.offset - light.backdrop));
  }
  const float own = 1 - 2 * (light.blur_x + light.blur_y);
  for (std::ptrdiff_t i = c.begin; blurs && i < c.end; i += kLanes) {
    const float* const p = sharp + i;
    put(c.expected + i, own * at(p) + light.blur_x * (at(p - 1) + at(p + 1)) +
                            light.blur_y * (at(p - c.columns) + at(p + c.columns)));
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

#include "compare.inl"
#include "linearize.inl"

constexpr FitKernels kFitKernels = {
    blend,     list_live, sample,         smooth,         shade,    spread, meter, scatter,
    linearize, compare,   compare_chroma, prepare_target, mismatch, scan,   total, features};
