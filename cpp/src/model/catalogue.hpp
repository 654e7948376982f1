// A model as typed values: what the schema reads, and what queries build their tables from.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "memory/buffer.hpp"
#include "model/grid.hpp"
#include "simd/kernels.hpp"

namespace eigenpose::detail {

// What turns raw scores into a result. Training measures these on photos that it held out.
struct Calibration {
  float limit;       // the squared Mahalanobis distance at which `distance` is 1
  float clear;       // the `distance` up to which an answer needs no second look; 1 for never
  float sigma_scale; // from the covariances' standard error to the real one
  float detail;      // the drawn view's misfit at which `distance` is 1
  float chroma;      // the same for its colours
  float sure;        // the misfit up to which a second look rules out a side that was never seen
};

// An object's appearance and silhouette, at the poses of its sheets' `views`.
struct Drawing {
  // A view has these planes of bytes. Chroma needs no channel order.
  enum Plane : std::uint8_t { ink, opacity, surround, red_blue, green, kPlanes };

  int columns = 0, rows = 0, planes = 0; // no planes if there is no drawing
  float x = 0, y = 0, cell = 0;          // its centre and its cells' side, in the photos' pixels
  float blur = 0;                        // its standard deviation, in cells
  float contrast = 0;                    // the deviation of grey in and around the object
  int spin = 0; // 1 or -1 if the one view turns anticlockwise or clockwise with the angle
  Buffer<std::uint8_t> bytes; // view, plane, and cells padded to `stride`

  [[nodiscard]] bool present() const { return planes > 0; }
  [[nodiscard]] int stride() const { return round_up(columns * rows, 2 * kMaxLanes); }
  [[nodiscard]] const std::uint8_t* view(Index which) const {
    return &bytes[which * planes * stride()];
  }
};

struct Object {
  std::string label;
  double period;
  double lowest; // angles are reported in [lowest, lowest + period)
  std::vector<Sheet> sheets;
  int knots;
  Calibration calibration;

  bool in_plane;               // its turn is a roll, so it has no other
  bool origin_turns;           // with the drawing, about its centre
  bool outlined;               // its drawing may check answers, and be found
  std::array<float, 4> reach;  // of the displacements that were learned; 0 for what is not measured
  std::array<double, 2> photo; // the width and height of its photos
  std::array<double, 2> origin; // in those, from the top left corner
  Drawing drawing;

  [[nodiscard]] int axes() const { return sheets[0].axes[1].present() ? 2 : 1; }
};

struct Catalogue {
  std::vector<Object> objects;
  int knots = 0;

  [[nodiscard]] const Sheet& sheet(const Pose& pose) const {
    return objects[pose.object].sheets[pose.sheet];
  }
};

// What a model says of one knot, in degrees.
struct KnotErrors {
  float spread;  // the standard error that its covariance gives
  float floor;   // the error measured on held-out photos near it
  float outside; // how far it lies beyond the photographed poses; negative within them
};

// An object's covariance manifold. K is the number of components, of which D are scored.
struct Manifold {
  std::vector<float> means;      // knot, K
  std::vector<float> estimators; // knot, axis, K: the offset in knots is estimator . (y - mean)
  std::vector<KnotErrors> errors;
  std::vector<float> sketches;     // knot, kShortlistDims^2: its covariance's leading block
  std::vector<std::int16_t> roots; // covariance, D(D+1)/2: the whitening factor's lower triangle
  std::vector<float> gains;        // covariance, D: the scale of each of its rows
  std::vector<float> placements;   // placement, 4, D + 1: x, y, roll, log scale from (y - mean, 1)
  std::vector<float> circle;       // 2, cells: the circle map, if the model has them
};

// What an object without a drawing has for `occlusion`: a small Gaussian for each knot and block.
struct BlockGaussians {
  std::array<float, 3> limits; // the misfit at which `distance` is 1, and sigma's scale and floor
  std::vector<float> means, gains;
  std::vector<std::int16_t> roots;
};

struct Settings {
  bool circle;     // the angle comes from the circle map, not from a search
  bool blue_first; // the order of Python's colour arrays
  bool may_refuse;
  bool occlusion;
  bool mirrored; // the eigenimages are even or odd both ways; see projection.hpp
  int resolution, planes, components;
  int scored;               // the leading components that covariances cover
  Window region;            // in shares of the frame
  double narrowest, widest; // width over height of the training photos
};

struct StoredModel {
  Settings settings;
  std::vector<std::uint8_t> mask; // resolution^2
  std::vector<float> eigenimages;
  Catalogue catalogue;
  std::vector<Manifold> manifolds;
  std::vector<float> block_rows;      // block, kShortlistDims, cell; often none
  std::vector<BlockGaussians> blocks; // for each object; empty for one with a drawing
};

} // namespace eigenpose::detail
