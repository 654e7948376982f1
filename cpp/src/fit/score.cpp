#include "fit/score.hpp"

#include <numeric>

namespace eigenpose::detail {
namespace {

constexpr int kBlock = 4; // cells each way, that are hidden or visible together

// With no evidence, the misfit is 1.
float doubt_of(const Cells& cells) { return 0.001F * static_cast<float>(cells.count); }

// Adds a row of the maps to the sums of its columns. `seen` is what is drawn where the frame has a
// value.
void add_row(const float* used, const float* miss, const float* both, const float* drawn,
             int columns, float* __restrict misses, float* __restrict boths,
             float* __restrict drawns, float* __restrict seen) {
  for (int x = 0; x < columns; ++x) {
    const Agreement cell = {miss[x], both[x], drawn[x]};
    misses[x] += used[x] > 0 ? cell.miss : 0;
    boths[x] += used[x] > 0 ? cell.both : 0;
    drawns[x] += used[x] > 0 ? cell.drawn : 0;
    seen[x] += used[x] > 0 ? (cell.both > 0 ? cell.drawn : 0) : 0;
  }
}

} // namespace

float misfit_of(const Kernels& kernels, Canvas& canvas, float clutter) {
  const Agreement sums = kernels.fit.compare(canvas.cells(), clutter, canvas.maps());
  // What is out of the frame or masked is no evidence.
  const float doubt = doubt_of(canvas.cells()) + std::max(sums.drawn - sums.both, 0.0F);
  return (sums.miss + doubt) / (sums.both + doubt);
}

float support_of(Canvas& canvas, float limit, float unseen_weight) {
  constexpr float kClose = 0.6F;    // of the object's limit: a block with this misfit counts half
  constexpr float kLoosest = 0.15F; // limit: a part of anything meets a looser one
  const float close = kClose * std::min(limit, kLoosest);
  const Cells& cells = canvas.cells();
  const Drawing& drawing = canvas.drawing();
  const AgreementMaps maps = canvas.maps();
  float agreeing = 0;
  float all = 1e-9F;
  float drawn = 0;
  for (int top = 0; top < drawing.rows; top += kBlock) {
    // Down the columns first, which compilers vectorize.
    const int columns = drawing.columns;
    std::array<float*, 4> band{};
    for (int which = 0; which < 4; ++which) {
      std::fill_n(band[which] = canvas.spare(3 + which), columns + kBlock, 0.0F);
    }
    for (Index y = top; y < std::min(top + kBlock, drawing.rows); ++y) {
      add_row(cells.surround + y * columns, maps.miss + y * columns, maps.both + y * columns,
              maps.drawn + y * columns, columns, band[0], band[1], band[2], band[3]);
    }
    for (int left = 0; left < columns; left += kBlock) {
      const auto total = [&](const float* row) {
        return std::accumulate(row + left, row + left + kBlock, 0.0F);
      };
      const Agreement block = {total(band[0]), total(band[1]), total(band[2])};
      const float off = block.miss / (block.both * close + 1e-9F);
      const float weight = std::sqrt(block.drawn); // or the outline would decide
      const float seen = total(band[3]) / (block.drawn + 1e-9F);
      agreeing += seen * weight / (1 + off);
      all += weight * (seen + (1 - seen) * unseen_weight);
      drawn += block.drawn;
    }
  }
  return agreeing / all * drawn / (drawn + doubt_of(cells));
}

float chroma_misfit(const ChromaSums& sums) {
  constexpr float kTint = 0.03F; // of the drawing's range: a lamp's colour may add this much
  const auto& [seen2, drawn2, product, area] = sums;
  if (seen2 <= 1e-8F * area) { // a grey frame in three channels
    return 0;
  }
  // The gain of an object without markings is a guess, so saturation may differ by this factor.
  constexpr float kSaturation = 1.25F;
  const float gain = std::clamp(std::sqrt(drawn2 / seen2), 1 / kSaturation, kSaturation);
  const float both = gain * gain * seen2 + drawn2;
  return std::max(both - 2 * gain * product, 0.0F) / (both + 2 * kTint * kTint * area);
}

} // namespace eigenpose::detail
