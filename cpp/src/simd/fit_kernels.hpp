// The arithmetic of fitting a drawn view to a frame, and of scanning one. Plain data only, for the
// reason that kernels.hpp gives.
#pragma once

#include <cstddef>
#include <cstdint>

namespace eigenpose::detail {

// Rows of floats. NaN marks a pixel that has no value.
struct Picture {
  float* pixels;
  int width, height;
  std::ptrdiff_t pitch;
};

// From a cell (u, v) to pixels, with pixel centres at whole numbers; then value * unit + level.
struct Sampling {
  float x, x_u, x_v, y, y_u, y_v, unit, level;
};

// The expected picture is ink * (gain + ramps) + opacity * offset + (1 - opacity) * backdrop, plus
// its own second differences times the blurs. Its error has the variance
// noise + (1 - opacity)^2 * clutter.
struct Light {
  float gain, offset, backdrop, ramp_x, ramp_y, blur_x, blur_y, noise, clutter;
  float cutoff = 1e9F; // a squared residual past this counts for less and less
};

// The columns of a fit's least-squares problem. A fit may use the first 6, 12 or all of them.
enum Term : std::uint8_t {
  kResidual,
  kGain,
  kOffset,
  kBackdrop,
  kRampX,
  kRampY,
  kShiftX,
  kShiftY,
  kScale,
  kRoll,
  kTurn,
  kTilt,
  kBlurX,
  kBlurY,
  kTerms
};

struct Normal {
  float products[kTerms + 1][kTerms + 1]; // of the weighted columns, from the diagonal rightwards
  float noise, clutter;                   // the variances that the residuals show
};

// A drawn view beside the frame. Each array has `count` cells, a multiple of 2 * kMaxLanes, in rows
// of `columns`. `seen`, `expected` and `opacity` may be read a row before and after.
struct Cells {
  int columns, count;
  const float *u, *v; // from the centre
  const float *ink, *opacity, *surround;
  const float* slopes[2]; // ink and then opacity, by the turn and by the tilt
  float *seen, *expected;
};

constexpr int kFeatureStride = 4; // pixels from one cell of features to the next
constexpr int kFeatures = 4;      // of a cell

constexpr int kWindowCells = 8; // each way, of the window that a scan slides
constexpr int kScanRank = 32;

// A window's cost is the least of 0 and clusters . (rows window + biases).
struct ScanWeights {
  const std::int16_t* rows;     // by fours of rows: cell, row, and kFeatures signed bytes
  const std::int16_t* biases;   // row, and one for each pair of features
  const std::int16_t* clusters; // cluster, row
  int cluster_count;            // a multiple of 4
};

struct FitKernels {
  // out = the sum of `count` weighted runs of bytes. `out` must not hold NaN before.
  void (*blend)(const std::uint8_t* const* runs, const float* weights, int count, int length,
                float* out);

  // Bilinear samples at the cells. Those past the picture's first or last row or column take it.
  void (*sample)(const Picture& picture, const Sampling& sampling, const Cells& cells, float* out);

  // Filters with [1 2 1] / 4 both ways, repeating the edges. `line` holds width + 2 floats.
  void (*smooth)(const Picture& from, float* line, const Picture& to);

  // Writes cells.expected, without its blur.
  void (*shade)(const Cells& cells, const Light& light);

  // One step's normal equations, under a Student-t loss with `freedom` degrees of freedom.
  void (*linearize)(const Cells& cells, const Light& light, int terms, float freedom, Normal& out);

  // Compares the directions of the gradients, seen and expected. For each cell it writes their
  // weighted squared difference and the sum of their squares, of which `drawn` is the expected's.
  // `miss` may be read as `seen` may.
  void (*compare)(const Cells& cells, const Light& light, float* miss, float* both, float* drawn);

  // The weighted variance of target - view, times the sum of the weights.
  float (*mismatch)(const std::uint8_t* view, const float* target, const float* weights, int count);

  // The costs of the windows whose top left cells are the first `count`, a multiple of
  // 2 * kMaxLanes. A cell is kFeatures bytes below 128. Sums wrap in int16, so only the totals of
  // the rows need fit.
  void (*scan)(const std::uint8_t* cells, std::ptrdiff_t pitch, std::ptrdiff_t count,
               const ScanWeights& weights, float* costs);

  float (*total)(const float* values, int count);

  // For the unit gradient (x, y): x, y, x^2 - y^2 and 2xy, pooled under tents, times `scale`.
  // Gradients below `faint` count for less. There is a cell for every whole kFeatureStride^2
  // pixels. `scratch` holds 2 * kFeatures * (pitch + 2 * kMaxLanes) floats.
  void (*features)(const Picture& picture, float faint, float scale, float* scratch,
                   std::int16_t* cells, std::ptrdiff_t cell_pitch);
};

} // namespace eigenpose::detail
