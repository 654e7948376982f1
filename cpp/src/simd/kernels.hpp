// The arithmetic of a query, as one table of functions for each instruction set.
//
// The per-instruction-set files include this header, so it holds plain data only. An inline
// function or a standard template compiled there could be the copy that the linker keeps for
// every CPU.
#pragma once

#include <cstddef>
#include <cstdint>

#include "code.hpp"
#include "fit_kernels.hpp"
#include "prefetch.hpp"
#include "shrink_plan.hpp"
#include "spans.hpp"

namespace eigenpose::detail {

constexpr int kMaxLanes = 16;      // floats in the widest vector; buffers are padded to this
constexpr int kShortlistDims = 16; // leading components that the shortlist sees
constexpr int kRowsAtOnce = 8;     // that `dots` takes
constexpr int kMaxComponents = 256;
constexpr int kUsualSide = 32;                        // of the default model's grid
constexpr std::ptrdiff_t kPlaneSide = kUsualSide / 2; // of its cells, once halved
constexpr int kMaxSide = 256;                         // of a model's grid
constexpr int kTileCells = 128;     // of a row of cells, that the resampler holds at once
constexpr int kGatheredRows = 8;    // that the resampler copies at once
constexpr int kStripSamples = 1024; // samples of a row that the resampler holds at once
// Not a multiple of a page, so that the bands do not compete for one set of the cache.
constexpr int kBandPitch = kStripSamples + kMaxLanes;

// Unit vectors are held as int16 times this. Two such vectors have a dot product below 2^30.
constexpr float kUnit = 32000.0F;

// An image with any strides, in bytes. `channels` is 1 or 3; with 3, green is in the middle.
struct Pixels {
  const std::uint8_t* data;
  int width, height, channels;
  std::ptrdiff_t row_stride, column_stride, channel_stride;
  Sample sample;
  bool blue_first;
  int samples;                        // that each pixel has in memory, with any that are ignored
  const std::uint8_t* next = nullptr; // in a batch, the following frame's data, to prefetch
};

// A part of an image, in pixels. Edges may cut through pixels. Outside the image, its border
// repeats.
struct Window {
  double left, top, right, bottom;
};

// One or three planes: grey = (R + 2G + B) / 4, then (R - B) / 2 and (2G - R - B) / 4. The pitches
// count floats, and a row has room for `width` rounded up to kMaxLanes.
struct Grid {
  float* cells;
  int width, height, planes;
  std::ptrdiff_t pitch, plane_pitch;
};

struct ResampleScratch {
  float* bands;       // lanes * kBandPitch
  float* columns;     // lanes * kStripSamples
  float* sums;        // 3 * kTileCells * lanes
  std::uint8_t* rows; // kGatheredRows * kStripSamples * sizeof(double)
};

// Rows of a usual frame to prefetch, from `offset` on. There are none if `data` is null.
struct Upcoming {
  const std::uint8_t* data;
  std::ptrdiff_t offset, stride;
};

enum class Contrast : std::uint8_t { some, none, not_finite };

// Integer matrices are stored in panels of `lanes` rows. A panel holds, for each pair of columns
// in turn, that pair from each row. The kernels need no alignment.
struct Kernels {
  const char* name;
  int lanes;

  // The mean of the pixels under each cell. If `transposed`, the image's rows are the grid's
  // columns.
  void (*resample)(const Pixels& pixels, const Window& window, const Grid& grid, bool transposed,
                   const ResampleScratch& scratch);

  // Filters each plane with [1 3 3 1] / 8 both ways and keeps every second cell, without padding.
  // The grid is square, and its pitch is its side rounded up to 2 * kMaxLanes.
  // `scratch` holds side / 2 * (pitch + kMaxLanes) floats. Writes up to kMaxLanes past the end.
  void (*halve)(const Grid& grid, float* scratch, float* cells);

  // Both of those at once, for the rows that start at `data` plus the plan's offsets.
  void (*shrink)(const std::uint8_t* data, const ShrinkPlan& plan, const ShrinkScratch& scratch,
                 float* cells);

  // The same with no plan, for packed rows of 8-bit grey with 4 * kUsualSide pixels each way.
  // Memory delivers a frame in about the time that this and normalize take. So they prefetch at an
  // even pace: the second half of this frame, and the first half of the upcoming one.
  void (*shrink_usual)(const std::uint8_t* data, std::ptrdiff_t stride, float* scratch,
                       float* cells, Upcoming& upcoming);

  // fixed <- keep * (cells - mean * grey) at unit length; `cells` is overwritten. `grey` marks the
  // cells that the mean is taken over, and `grey_share` is one over their number. `count` is a
  // multiple of 2 * kMaxLanes. A root mean square within `rounding` is no contrast.
  Contrast (*normalize)(float* cells, const float* keep, const float* grey, float grey_share,
                        int count, float rounding, const Upcoming& upcoming, std::int16_t* fixed);

  // out = gain * (matrix x). `rows` and `columns` are multiples of kMaxLanes.
  void (*project)(const std::int16_t* matrix, const float* gain, int rows, int columns,
                  const std::int16_t* x, float* out);

  // The same for mirrored rows of one or three usual planes, as projection.hpp has them. `matrix`
  // holds a quarter of each row, in `columns` columns, and x is whole.
  void (*project_mirrored)(const std::int16_t* matrix, const float* gain, int rows, int columns,
                           const std::int16_t* x, float* out);

  // fixed = round(scale * x). `count` is a multiple of kMaxLanes.
  void (*quantize)(const float* x, int count, float scale, std::int16_t* fixed);

  // out = kept * from - share * (four weighted rows, one after another). `out` may be `from`. Each
  // factor of a row is from -1 to 1.
  void (*subtract_blend)(const std::int16_t* from, float kept, const std::int16_t* rows,
                         const float* weights, float share, int size, std::int16_t* out);

  // out = gains * (rows y) + offsets, for kRowsAtOnce rows or half as many. `size` is a multiple of
  // 2 * lanes, and the float arrays have room for kMaxLanes.
  void (*dots)(const std::int16_t* rows, const float* gains, const float* offsets, int count,
               int size, const std::int16_t* y, float* out);

  // |gains * (factor residual)|^2, or a partial sum as soon as one passes `limit`. The factor is
  // lower triangular. For each kMaxLanes rows and each pair of columns, it holds the panels that
  // the pair reaches.
  float (*whiten)(const std::int16_t* factor, const float* gains, int size,
                  const std::int16_t* residual, float limit);

  // Scores y under `count` small Gaussians, one a lane; lanes.hpp has the layout.
  void (*score)(const std::int16_t* factors, const float* affine, int count, const std::int16_t* y,
                float* scores);

  // Here and below, `count` is a multiple of `lanes`.
  float (*least)(const float* values, int count);
  int (*argmin)(const float* values, int count); // the first of the least
  // Writes the indices of the values up to `limit`, rising, and returns how many.
  int (*list_at_most)(const float* values, int count, float limit, int* indices);

  FitKernels fit;
  Code hot_code;
};

extern const Kernels kScalarKernels;
extern const Kernels kAvx2Kernels;
extern const Kernels kAvx512Kernels;
extern const Kernels kNeonKernels;

// The widest set that this CPU runs, or the one that EIGENPOSE_SIMD names. Throws if that one is
// not available.
const Kernels& active_kernels();

} // namespace eigenpose::detail
