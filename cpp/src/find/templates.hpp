// What a scan matches: the gradients of every drawn view, in a square window around the object.
//
// The templates are whitened against the gradients of backdrops at large, so that what any edge
// has counts for little. A scan meets only the means of their clusters, at a low rank.
#pragma once

#include "fit/fit.hpp"
#include "search/match.hpp"
#include "search/projection.hpp"

namespace eigenpose::detail {

constexpr int kWindowCells = 8;
constexpr int kWindowPixels = kWindowCells * kFeatureStride;
constexpr int kWindowFeatures = kWindowCells * kWindowCells * kFeatures;

// Keeps a window's features within unit length: a cell's are at most the root of 2 long.
constexpr float kFeatureScale = kUnit / 11.5F;

// A gradient of this share of a picture's range for each pixel counts half.
constexpr float kFaintGradient = 0.012F;

// The side of the window around a drawing, in its photos' pixels.
inline float window_side(const Drawing& drawing) {
  return static_cast<float>(std::max(drawing.columns, drawing.rows)) * drawing.cell;
}

class Templates {
public:
  static constexpr int kScanRank = 32, kRank = 64;

  struct View {
    Pose pose;
    float roll; // radians, for a drawing that spins
  };

  Templates(const Kernels& kernels, const Catalogue& catalogue);

  // An object's drawings, from the coarsest up to but without its own.
  [[nodiscard]] const std::vector<Drawing>& halvings(int object) const { return halvings_[object]; }

  [[nodiscard]] const std::vector<View>& views() const { return views_; }
  [[nodiscard]] int first_view(int object) const { return first_view_[object]; } // or the count
  [[nodiscard]] int scratch_size() const { return each_.rows(); }

  // Costs: the lower, the more a window looks like the object. The best of any cluster:
  [[nodiscard]] float least_cost(const std::int16_t* window, float* scratch) const;
  // And that of each view:
  void costs(const std::int16_t* window, float* out) const;

private:
  const Kernels* kernels_;
  std::vector<std::vector<Drawing>> halvings_;
  std::vector<View> views_;
  std::vector<int> first_view_;
  Projection to_scan_rank_, to_rank_, clusters_, each_;
};

} // namespace eigenpose::detail
