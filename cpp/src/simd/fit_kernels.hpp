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

  // Of neighbouring cells' errors. Unless it is 0, a fit matches each cell less this share of the
  // next one across, and again of the next one down, and the variances are those of these
  // differences.
  float correlation = 0;
};

// The columns of a fit's least-squares problem. A step uses those before kBlurX, those before
// kTilt, or all.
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
  kBlurX,
  kBlurY,
  kTilt,
  kTerms
};

constexpr float kFreedom = 3; // of the Student-t loss

struct Spread {
  float area, mean, variance;
};

// The variances that the residuals show, inside the outline and outside it.
struct Scatter {
  float inside, outside;
};

struct Normal {
  static constexpr int kPitch = 16; // whole vectors

  float products[kTerms][kPitch]; // of the weighted columns, from the diagonal rightwards
  Scatter scatter;
};

// The weighted squared difference of the gradients' directions, seen and expected, and the sum of
// their squares, of which `drawn` is the expected's.
struct Agreement {
  float miss, both, drawn;
};

// The same for each cell.
struct AgreementMaps {
  float *miss, *both, *drawn;
};

// Of the squares of the chroma, seen and drawn, and of their product.
struct ChromaSums {
  float seen2, drawn2, product, area;
};

// A drawn view beside the frame. Each array has `count` cells, a multiple of 2 * kMaxLanes, in rows
// of `columns`. Each may be read two rows before and after, where `surround` is 0.
struct Cells {
  int columns, count;
  const float *u, *v; // from the centre
  const float *ink, *opacity, *surround;
  const float* slopes[2]; // ink and then opacity, by the turn and by the tilt
  float *seen, *expected, *scratch;

  // The first cell of each vector that has any surround. Sums run over these alone.
  const int* live;
  int live_count;
  int begin, end; // the cells within two rows of those, in whole vectors
};

// What a frame shows inside an outline, as a drawing's bytes would. A view may differ from it at no
// cost by an offset, and to first order by a shift, a scale and a roll.
constexpr int kFreeTerms = 5;
struct Target {
  float *values, *scales;  // the second are the roots of the weights
  float* free[kFreeTerms]; // scaled and orthonormal
};

constexpr int kFeatureStride = 4; // pixels from one cell of features to the next
constexpr int kFeatures = 4;      // of a cell

constexpr int kWindowCells = 8; // each way, of the window that a scan slides
constexpr int kScanRank = 28;

// A window's cost is the least of 0 and clusters . (rows window + biases).
struct ScanWeights {
  const std::int16_t* rows;     // by fours of rows: cell, row, and kFeatures signed bytes
  const std::int16_t* biases;   // row, and one for each pair of features
  const std::int16_t* clusters; // cluster, row
  int cluster_count;            // a multiple of 4
};

struct FitKernels {
  // out = the sum of 1, 2 or 4 weighted runs of bytes.
  void (*blend)(const std::uint8_t* const* runs, const float* weights, int count, int length,
                float* out);

  // Writes Cells::live, and returns its count.
  int (*list_live)(const float* surround, int count, int* live);

  // Bilinear samples at the cells from `begin` to `end`. Those past the picture's first or last row
  // or column take it.
  void (*sample)(const Picture& picture, const Sampling& sampling, const Cells& cells, float* out);

  // Filters with [1 2 1] / 4 both ways, repeating the edges. It overwrites the pixel on either side
  // of each row of `from`, and takes rows in whole vectors.
  void (*smooth)(const Picture& from, const Picture& to);

  // Writes cells.expected from `begin` to `end`.
  void (*shade)(const Cells& cells, const Light& light);

  // Of what is seen, weighted by the surround.
  Spread (*spread)(const Cells& cells);

  // Rescales what is seen. Then writes the normal equations of the terms up to kBackdrop for an
  // unlit view, under a Gaussian loss where noise and clutter are both `variance`.
  void (*meter)(const Cells& cells, float unit, float level, float variance, Normal& out);

  // Under a Gaussian loss.
  Scatter (*scatter)(const Cells& cells, float correlation);

  // One step's normal equations, under the Student-t loss.
  void (*linearize)(const Cells& cells, const Light& light, int terms, Normal& out);

  // Writes the maps at the live cells, and returns their sums.
  Agreement (*compare)(const Cells& cells, float clutter, const AgreementMaps& maps);

  // Over the opaque cells. `drawn` is the drawing's two planes, with its bytes divided by 255.
  ChromaSums (*compare_chroma)(const Cells& cells, const float* red_blue, const float* green,
                               const float* drawn);

  // Writes the target at the live cells, from a view that was lit with this gain.
  void (*prepare_target)(const Cells& cells, float gain, const Target& target);

  // The weighted squares of target - view that the free terms do not explain.
  float (*mismatch)(const Cells& cells, const Target& target, const std::uint8_t* view);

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
