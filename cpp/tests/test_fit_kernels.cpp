// The kernels that fit a drawing to a frame, against their definitions in plain double arithmetic.
#include <Eigen/QR>
#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "check.hpp"
#include "kernel_inputs.hpp"

using namespace eigenpose::detail;

namespace {

constexpr double kRounding = 2e-5; // of float32, on values near 1
constexpr Light kLight = {1.2F, -0.1F, 0.3F, 0.004F, -0.007F, 0.2F, -0.1F, 0.003F, 0.02F};

// A blob beside a frame that is like it, with a few cells that have no value.
struct Drawn {
  Drawn(int columns, int rows)
      : count(round_up(columns * rows, 2 * kMaxLanes)), guard(2 * columns + 1), u(count), v(count),
        ink(noise(count + 2 * guard)), surround(ink.size()),
        slopes{noise(Index{2} * count + guard), noise(Index{2} * count + guard)},
        opacity(ink.size()), seen(noise(count + 2 * guard)), expected(opacity), scratch(opacity),
        live(count) {
    cells = {columns,
             count,
             u.data(),
             v.data(),
             &ink[guard],
             &opacity[guard],
             &surround[guard],
             {slopes[0].data(), slopes[1].data()},
             &seen[guard],
             &expected[guard],
             &scratch[guard],
             live.data(),
             0,
             0,
             count};
    for (int i = 0; i < count; ++i) {
      const int y = i / columns, x = i % columns;
      u[i] = static_cast<float>(2 * x + 1 - columns) / 2;
      v[i] = static_cast<float>(2 * y + 1 - rows) / 2;
      const float inwards =
          static_cast<float>(std::min(columns, rows)) / 2 - std::hypot(u[i], v[i]);
      ink[guard + i] *= opacity[guard + i] = std::clamp(inwards / 2, 0.0F, 1.0F);
      surround[guard + i] =
          x > 0 && x < columns - 1 && y > 0 && y < rows - 1 && y != 3 ? (i % 7 > 0 ? 1 : 0.5F) : 0;
      cells.seen[i] = i % 41 == 20 ? NAN : cells.ink[i] + cells.seen[i] / 4;
    }
    cells.live_count = kernels().list_live(cells.surround, count, live.data());
    kernels().shade(cells, kLight);
  }

  int count, guard;
  Floats u, v, ink, surround;
  std::array<Floats, 2> slopes;
  Floats opacity, seen, expected, scratch;
  std::vector<int> live;
  Cells cells{};
};

// Central differences across and down, over two cells.
std::array<double, 2> gradient(const float* at, int columns) {
  return {double{at[1]} - at[-1], double{at[columns]} - at[-columns]};
}

std::array<double, 2> bend(const float* at, int columns) {
  return {at[1] + at[-1] - 2.0 * at[0], at[columns] + at[-columns] - 2.0 * at[0]};
}

double blurred(const float* at, int columns) {
  const auto [across, down] = bend(at, columns);
  return at[0] + kLight.blur_x * across + kLight.blur_y * down;
}

void check_blend_and_total(int length) {
  for (const int count : {1, 2, 4}) {
    std::vector<std::uint8_t> bytes(Index{count} * length);
    std::generate(bytes.begin(), bytes.end(), [] { return generator() % 256; });
    const Floats weights = noise(count);
    std::vector<const std::uint8_t*> runs(count);
    for (Index run = 0; run < count; ++run) {
      runs[run] = &bytes[run * length];
    }
    Floats out = noise(length);
    kernels().blend(runs.data(), weights.data(), count, length, out.data());
    double total = 0;
    for (int i = 0; i < length; ++i) {
      double sum = 0;
      for (int run = 0; run < count; ++run) {
        sum += double{weights[run]} * runs[run][i];
      }
      CHECK_NEAR(out[i], sum, 255 * kRounding);
      total += sum;
    }
    CHECK_NEAR(kernels().total(out.data(), length), total, total * kRounding);
  }
}

void check_sample(const Drawn& drawn) {
  const Image image(13, 11, 15);
  const Sampling map = {6.213F, 0.931F, 0.377F, 4.871F, -0.377F, 0.931F, 2, -0.5F};
  Floats out(drawn.count);
  kernels().sample(image.picture, map, drawn.cells, out.data());
  for (int i = 0; i < drawn.count; ++i) {
    // The last row and column are taken from a thousandth of a pixel away.
    const double x =
        std::clamp<double>(map.x + map.x_u * drawn.u[i] + map.x_v * drawn.v[i], 0, 11.999);
    const double y =
        std::clamp<double>(map.y + map.y_u * drawn.u[i] + map.y_v * drawn.v[i], 0, 9.999);
    double sum = 0;
    for (const int column : {static_cast<int>(x), static_cast<int>(x) + 1}) {
      for (const int row : {static_cast<int>(y), static_cast<int>(y) + 1}) {
        sum += (1 - std::abs(x - column)) * (1 - std::abs(y - row)) * image.at(column, row);
      }
    }
    CHECK_NEAR(out[i], sum * map.unit + map.level, kRounding);
  }
}

void check_live(const Cells& c) {
  const int lanes = active_kernels().lanes;
  std::vector<int> live;
  for (int i = 0; i < c.count; ++i) {
    if (c.surround[i] > 0 && (live.empty() || live.back() != i - i % lanes)) {
      live.push_back(i - i % lanes);
    }
  }
  CHECK(std::equal(live.begin(), live.end(), c.live, c.live + c.live_count));
}

void check_shade(const Drawn& drawn) {
  const Cells& c = drawn.cells;
  Floats sharp(drawn.expected.size());
  for (int i = 0; i < c.count; ++i) {
    const float gain = kLight.gain + kLight.ramp_x * c.u[i] + kLight.ramp_y * c.v[i];
    sharp[c.columns + i] =
        c.ink[i] * gain + c.opacity[i] * kLight.offset + (1 - c.opacity[i]) * kLight.backdrop;
  }
  for (int i = 0; i < c.count; ++i) {
    CHECK_NEAR(c.expected[i], blurred(&sharp[c.columns + i], c.columns), kRounding);
  }
}

// The mean of `value` over the cells that are seen.
template <class Value> double mean_of(const Cells& c, Value value) {
  double total = 0, area = 0;
  for (int i = 0; i < c.count; ++i) {
    if (!std::isnan(c.seen[i])) {
      total += c.surround[i] * value(i);
      area += c.surround[i];
    }
  }
  return total / area;
}

// Calls `visit` with each cell, the neighbour of which it loses a share, their weight and their
// opacity.
template <class Visit> void for_each_difference(const Cells& c, float correlation, Visit visit) {
  for (const int lag : correlation == 0 ? std::vector{0} : std::vector{1, c.columns}) {
    for (int i = 0; i < c.count; ++i) {
      visit(i, i + lag, double{std::min(c.surround[i], c.surround[i + lag])},
            double{std::min(c.opacity[i], c.opacity[i + lag])});
    }
  }
}

void check_scatter(const Cells& c, float correlation) {
  std::array<double, 2> squares{}, areas{}; // inside the outline, and outside
  for_each_difference(c, correlation, [&](int i, int next, double weight, double opacity) {
    const double residual =
        c.seen[i] - c.expected[i] - correlation * (c.seen[next] - c.expected[next]);
    for (int side = 0; side < 2 && !std::isnan(residual); ++side) {
      const double share = weight * std::pow(side == 0 ? opacity : 1 - opacity, 3);
      squares[side] += share * residual * residual;
      areas[side] += share;
    }
  });
  const Scatter scatter = kernels().scatter(c, correlation);
  CHECK_NEAR(scatter.inside, squares[0] / areas[0], kRounding);
  CHECK_NEAR(scatter.outside, squares[1] / areas[1], kRounding);
}

void check_spread(Drawn& drawn) {
  const Cells& c = drawn.cells;
  for (const float level : {0.0F, 3000.0F}) {
    std::for_each(c.seen, c.seen + c.count, [&](float& value) { value += level; });
    const double mean = mean_of(c, [&](int i) { return c.seen[i]; });
    const Spread spread = kernels().spread(c);
    CHECK_NEAR(spread.mean, mean, kRounding * mean);
    CHECK_NEAR(spread.variance, mean_of(c, [&](int i) { return std::pow(c.seen[i] - mean, 2); }),
               kRounding);
  }
}

void check_meter(Drawn& drawn) {
  constexpr float kUnit = 0.5F, kLevel = -0.25F, kVariance = 0.03F;
  const Cells& c = drawn.cells;
  const Floats before(c.seen, c.seen + c.count);
  Normal normal{};
  kernels().meter(c, kUnit, kLevel, kVariance, normal);
  std::array<std::array<double, 4>, 4> products{};
  for (int i = 0; i < c.count; ++i) {
    const std::array<double, 4> row = {before[i] * kUnit + kLevel, c.ink[i], c.opacity[i],
                                       1 - c.opacity[i]};
    CHECK_NEAR(c.seen[i], row[0], kRounding);
    for (int k = 0; k < 16 && !std::isnan(row[0]); ++k) {
      products[k / 4][k % 4] +=
          c.surround[i] * row[k / 4] * row[k % 4] / (kVariance * (1 + row[3] * row[3]));
    }
  }
  for (int a = 0; a < 4; ++a) {
    for (int b = a; b < 4; ++b) {
      CHECK_NEAR(normal.products[a][b], products[a][b],
                 kRounding * std::sqrt(products[a][a] * products[b][b]));
    }
  }
}

void check_chroma(const Cells& c) {
  const Floats green = noise(c.count), drawn = noise(Index{2} * c.count);
  Floats red_blue(c.count);
  std::array<double, 4> sums{};
  for (int i = 0; i < c.count; ++i) {
    red_blue[i] = c.seen[i] - 0.5F;
    if (c.opacity[i] > 0.9F && !std::isnan(red_blue[i])) {
      const double a = std::abs(red_blue[i]), b = green[i], x = drawn[i],
                   y = drawn[c.count + i] - 128.0 / 255;
      sums = {sums[0] + a * a + b * b, sums[1] + x * x + y * y, sums[2] + a * x + b * y,
              sums[3] + 1};
    }
  }
  const ChromaSums own = kernels().compare_chroma(c, red_blue.data(), green.data(), drawn.data());
  CHECK_NEAR(own.seen2, sums[0], kRounding * sums[3]);
  CHECK_NEAR(own.drawn2, sums[1], kRounding * sums[3]);
  CHECK_NEAR(own.product, sums[2], kRounding * sums[3]);
  CHECK(own.area == sums[3]);
}

// One cell's row of the least-squares problem, in the order of Term, at the place of cell `at`.
std::array<double, kTerms> row_of(const Cells& c, int i, int at) {
  const auto expected = gradient(c.expected + i, c.columns);
  const auto seen = gradient(c.seen + i, c.columns);
  const auto [bend_x, bend_y] = bend(c.expected + i, c.columns);
  const double x = -(expected[0] + seen[0]) / 4;
  const double y = -(expected[1] + seen[1]) / 4;
  const auto slope = [&](const float* by) {
    return kLight.gain * by[i] + (kLight.offset - kLight.backdrop) * by[c.count + i];
  };
  const double residual = c.seen[i] - c.expected[i];
  const double ink = c.ink[i], u = c.u[at], v = c.v[at];
  return {residual,
          ink,
          c.opacity[i],
          1 - c.opacity[i],
          ink * u,
          ink * v,
          x,
          y,
          x * u + y * v,
          x * v - y * u,
          slope(c.slopes[0]),
          bend_x,
          bend_y,
          slope(c.slopes[1])};
}

void check_linearize(const Cells& c, int terms, float correlation) {
  std::array<std::array<double, kTerms>, kTerms> products{};
  std::array<double, 2> squares{}, areas{}; // inside the outline, and outside
  for_each_difference(c, correlation, [&](int i, int next, double used, double opacity) {
    std::array<double, kTerms> row = row_of(c, i, i);
    const std::array<double, kTerms> neighbour = row_of(c, next, i);
    for (int term = 0; term < kTerms; ++term) {
      row[term] -= correlation * neighbour[term];
    }
    if (std::isnan(row[kResidual] + row[kScale])) {
      return;
    }
    const double variance = kLight.noise + std::pow(1 - opacity, 2) * kLight.clutter;
    const double square = row[kResidual] * row[kResidual];
    const double weight = used * (kFreedom + 1) / (kFreedom * variance + square);
    for (int k = 0; k < kTerms * kTerms; ++k) {
      products[k / kTerms][k % kTerms] += weight * row[k / kTerms] * row[k % kTerms];
    }
    for (int side = 0; side < 2; ++side) {
      const double share = std::pow(side == 0 ? opacity : 1 - opacity, 3);
      squares[side] += share * weight * variance * square;
      areas[side] += share * used;
    }
  });
  Light light = kLight;
  light.correlation = correlation;
  Normal normal{};
  kernels().linearize(c, light, terms, normal);
  for (int a = 0; a < terms; ++a) {
    for (int b = a; b < terms; ++b) {
      CHECK_NEAR(normal.products[a][b], products[a][b],
                 kRounding * std::sqrt(products[a][a] * products[b][b]));
    }
  }
  CHECK_NEAR(normal.scatter.inside, squares[0] / areas[0], kRounding);
  CHECK_NEAR(normal.scatter.outside, squares[1] / areas[1], kRounding);
}

// The weights of the inside and the outline are tuned, so the checks hold for any.
void check_compare(Drawn& drawn) {
  const Cells& c = drawn.cells;
  Floats miss(c.count), both(c.count), own(c.count);
  const auto compare = [&] {
    const Agreement sums =
        kernels().compare(c, kLight.clutter, {miss.data(), both.data(), own.data()});
    CHECK_NEAR(sums.miss, kernels().total(miss.data(), c.count), kRounding * sums.both);
    CHECK_NEAR(sums.both, kernels().total(both.data(), c.count), kRounding * sums.both);
    CHECK_NEAR(sums.drawn, kernels().total(own.data(), c.count), kRounding * sums.both);
  };
  compare();
  for (int i = 0; i < c.count; ++i) {
    const auto p = gradient(c.expected + i, c.columns);
    const auto s = gradient(c.seen + i, c.columns);
    CHECK(own[i] >= 0 && own[i] <= c.surround[i]);
    if (std::isnan(s[0] + s[1])) {
      CHECK(miss[i] == 0 && both[i] == 0);
      continue;
    }
    // The law of cosines, for two vectors along the gradients.
    const double cosine =
        (p[0] * s[0] + p[1] * s[1]) / (std::hypot(p[0], p[1]) * std::hypot(s[0], s[1]) + 1e-30);
    const double lengths = std::sqrt(own[i] * std::max(double{both[i]} - own[i], 0.0));
    CHECK_NEAR(miss[i], both[i] - 2 * lengths * cosine, 10 * kRounding);
  }
  for (const float sign : {1.0F, -1.0F}) {
    std::transform(drawn.expected.begin(), drawn.expected.end(), drawn.seen.begin(),
                   [&](float value) { return sign * value; });
    compare();
    const float whole = kernels().total(own.data(), c.count);
    CHECK(whole > 1);
    CHECK_NEAR(kernels().total(both.data(), c.count) / whole, 2, kRounding);
    CHECK_NEAR(kernels().total(miss.data(), c.count) / whole, 2 - 2 * sign, kRounding);
  }
}

void check_smooth(const Image& image) {
  const Picture& from = image.picture;
  Floats out(image.memory.size());
  const Index pitch = from.pitch + kMaxLanes;
  Floats padded(pitch * (from.height + 1), NAN);
  for (Index y = 0; y < from.height; ++y) {
    std::copy_n(from.pixels + y * from.pitch, from.width, &padded[1 + y * pitch]);
  }
  kernels().smooth({&padded[1], from.width, from.height, pitch},
                   {out.data(), from.width, from.height, from.pitch});
  for (int i = 0; i < from.width * from.height; ++i) {
    const int y = i / from.width, x = i % from.width;
    double sum = 0;
    for (int tap = 0; tap < 9; ++tap) {
      const int right = tap % 3 - 1, down = tap / 3 - 1;
      sum += (2 - std::abs(right)) * (2 - std::abs(down)) * image.at(x + right, y + down) / 16;
    }
    CHECK_NEAR(out[y * from.pitch + x], sum, kRounding);
  }
}

// The mismatch is what least squares over those terms leaves.
void check_mismatch(Drawn& drawn) {
  const Cells& c = drawn.cells;
  std::vector<std::uint8_t> view(c.count);
  std::generate(view.begin(), view.end(), [] { return generator() % 256; });
  Floats memory(Index{2 + kFreeTerms} * c.count, NAN);
  const auto array = [&](Index which) { return &memory[which * c.count]; };
  const Target target = {array(0), array(1), {array(2), array(3), array(4), array(5), array(6)}};
  kernels().prepare_target(c, kLight.gain, target);
  Eigen::MatrixXd terms = Eigen::MatrixXd::Zero(c.count, kFreeTerms);
  Eigen::VectorXd off = Eigen::VectorXd::Zero(c.count);
  for (int i = 0; i < c.count; ++i) {
    const float residual = (c.seen[i] - c.expected[i]) / kLight.gain;
    const auto [x, y] = gradient(c.seen + i, c.columns);
    if (c.opacity[i] > 0.97F && std::abs(residual) < 0.2F && !std::isnan(x + y)) {
      terms.row(i) << 1, x, y, x * c.u[i] + y * c.v[i], x * c.v[i] - y * c.u[i];
      terms.row(i) *= std::sqrt(c.surround[i]);
      off[i] = (255.0 * (c.ink[i] + residual) - view[i]) * std::sqrt(c.surround[i]);
    }
  }
  CHECK(c.count < 500 || off.squaredNorm() > 1e5);
  const double left =
      (off - terms * terms.completeOrthogonalDecomposition().solve(off)).squaredNorm();
  CHECK_NEAR(kernels().mismatch(c, target, view.data()), left,
             1e-2 * (off.squaredNorm() - left) + kRounding * left);
}

} // namespace

void run() {
  for (const auto& [columns, rows] : {std::pair{8, 8}, {17, 9}, {16, 32}, {37, 29}}) {
    about("a drawing of " + std::to_string(columns) + " by " + std::to_string(rows));
    Drawn drawn(columns, rows);
    check_blend_and_total(drawn.count);
    check_mismatch(drawn);
    check_sample(drawn);
    check_shade(drawn);
    check_live(drawn.cells);
    check_chroma(drawn.cells);
    for (const float correlation : {0.0F, 0.75F}) {
      check_scatter(drawn.cells, correlation);
      for (const int terms : {kBlurX, kTilt, kTerms}) {
        check_linearize(drawn.cells, terms, correlation);
      }
    }
    for (const auto check : {check_compare, check_meter, check_spread}) {
      Drawn spoiled(columns, rows);
      check(spoiled);
    }
  }
  for (const auto& [width, height] : {std::pair{4, 4}, {16, 9}, {17, 14}, {31, 7}, {66, 21}}) {
    about("a picture of " + std::to_string(width) + " by " + std::to_string(height));
    const Image image(width, height, round_up(width, kMaxLanes));
    check_smooth(image);
  }
}
