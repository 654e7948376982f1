// The one masked, robust fit of a drawn view to a frame.
//
// Gauss-Newton steps move the view, turn it and light it. The backdrop is one unknown shade, whose
// cells count for as little as it deserves: fully where it is plain, and hardly at all in clutter.
#pragma once

#include "fit/canvas.hpp"
#include "fit/scene.hpp"

namespace eigenpose::detail {

// Where the object's drawing lies in a scene.
struct Placement {
  float x, y; // of its centre
  float scale;
  float roll; // radians, anticlockwise as displayed; it includes the turn of a drawing that spins
};

struct Fit {
  Pose pose;
  Placement placement;
  float overshoot = 0; // degrees by which the pose would lie past the end of an open axis
  float sigma = 0;     // degrees of arc

  // One minus the correlation of the gradients' directions: 0 for the same picture, 1 for any.
  float misfit = 1;
  float support = 0; // the share of the view that agrees closely, if a part may be hidden
  float noise = 1;   // the variance of the residuals inside the outline, for a gain of 1
  float chroma = 0;  // the misfit of the colours; 0 unless both sides have them
};

constexpr float kMostlyHidden = 0.4F; // see Effort::visible

struct Effort {
  int steps;
  // The share of the view that must agree. It is 1 at a fixed station, and under kMostlyHidden if
  // the object is hidden there. In between, the object may be anywhere in a frame and unevenly lit.
  float visible;
  float enough;             // the misfit that needs no further step
  float hopeless;           // the misfit after the first step that no more are worth
  bool fine;                // whether blur is fitted and colours are compared
  float hopeless_start = 1; // the misfit that is not worth even one step
  float settled = 0.1F;     // cells: a step that moves no cell further is the last
  bool again = false;       // the last fit was of the same pixels
};

class Fitter {
public:
  Fitter(const Kernels& kernels, const Catalogue& catalogue);

  // `drawing` is the object's own, or a halving of it.
  Fit fit(const Scene& scene, const Drawing& drawing, const Fit& start, const Effort& effort);

  // An object that shows its angle only faintly may fit better at quite another. This lists up to
  // two such poses for the last fit, if there are any, and returns how many.
  int sweep(std::array<Pose, 2>& others);

private:
  bool cut(const Scene& scene, int planes, bool again);
  [[nodiscard]] Sampling sampling() const;
  void look();
  bool meter(bool warily);
  void mark_agreement(float* weights);
  void choose_correlation();
  float step(bool blurs);
  std::array<float, kTerms> relight(Normal& normal, int terms);
  void expect(const Scatter& scatter);
  void move(const std::array<float, kTerms>& change);
  void compare(float visible);
  float compare_chroma();

  const Kernels* kernels_;
  const Catalogue* catalogue_;
  Canvas canvas_;
  Patch patch_;

  // The fit in progress.
  const Drawing* drawing_ = nullptr;
  Fit fit_{};
  Light light_{};
  float unit_ = 1, level_ = 0; // from the frame's values to the drawing's
  float first_roll_ = 0;
  bool roaming_ = false; // see Effort::visible
};

} // namespace eigenpose::detail
