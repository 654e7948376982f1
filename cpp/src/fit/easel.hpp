// The gradients of drawn views, as features in a square window around the object.
#pragma once

#include "fit/canvas.hpp"

namespace eigenpose::detail {

// Keeps a scan's window within unit length: a cell's features are at most the root of 2 long.
constexpr float kFeatureScale = kUnit / 11.5F;

// A gradient of this share of a picture's range for each pixel counts half.
constexpr float kFaintGradient = 0.015F;

// The side of the window around a drawing, in its photos' pixels.
inline float window_side(const Drawing& drawing) {
  return static_cast<float>(std::max(drawing.columns, drawing.rows)) * drawing.cell;
}

// Of the pixels that have a value.
float range_of(const Picture& picture);

// A drawing's halvings, from the coarsest that still shows the object up to but without itself.
std::vector<Drawing> halvings_of(const Drawing& drawing);

struct SampleView {
  Pose pose;
  float roll; // radians, for a drawing that spins

  // The window around it, in its photos' pixels: its centre from the drawing's, and its side.
  float x, y, side;

  float bends = 0; // see Easel::bends
};

// Poses so close together that a fit reaches any other from one of them. The turn varies fastest.
std::vector<SampleView> sample_views(const Catalogue& catalogue, int object);

// Whether a fit from the second of an object's sample views would end where one from the first
// does.
bool same_slope(const Catalogue& catalogue, const SampleView* views, int count, int first,
                int second);

class Easel {
public:
  // For windows of this many cells each way.
  Easel(const Kernels& kernels, const Catalogue& catalogue, int cells);

  // Moves a view's window onto its silhouette, so that views which look alike share a window.
  void frame(SampleView& view, const std::vector<Drawing>& halvings);

  // How much the gradients' directions change from cell to cell inside a view, in sum: about how
  // many independent things a frame must get right to pass for it.
  float bends(const SampleView& view);

  // Appends the mean over a darker and a lighter backdrop: an outline keeps its direction, but not
  // its sign.
  void add_features(const SampleView& view, const std::vector<Drawing>& halvings,
                    std::vector<float>& out);

private:
  const Kernels* kernels_;
  const Catalogue* catalogue_;
  Canvas canvas_;
  int cells_, side_, pitch_; // the last two in pixels, with a cell to spare on each side
  Buffer<float> u_, v_, pixels_, scratch_;
  Buffer<std::int16_t> features_;
};

} // namespace eigenpose::detail
