#include "fit/fit.hpp"

#include <limits>

#include "fit/score.hpp"

namespace eigenpose::detail {
namespace {

// The patch's side over the drawing's, for the view to move in: when cut, and when used again.
constexpr float kRoom = 1.2F, kLeastRoom = 1.05F;

int most_patch_side(const Catalogue& catalogue) {
  float most = 0;
  for (const Object& object : catalogue.objects) {
    if (const Drawing& drawing = object.drawing; drawing.present()) {
      const auto diagonal = static_cast<float>(std::hypot(drawing.columns, drawing.rows));
      most = std::max(most, kRoom * diagonal * Patch::kBlur / drawing.blur);
    }
  }
  return static_cast<int>(most) + 4;
}

int most_planes(const Catalogue& catalogue) {
  const auto coloured = [](const Object& object) {
    return object.drawing.planes == Drawing::kPlanes;
  };
  return std::any_of(catalogue.objects.begin(), catalogue.objects.end(), coloured) ? 3 : 1;
}

} // namespace

Fitter::Fitter(const Kernels& kernels, const Catalogue& catalogue)
    : kernels_(&kernels), catalogue_(&catalogue), canvas_(kernels, catalogue),
      patch_(kernels, most_patch_side(catalogue), most_planes(catalogue)) {}

bool Fitter::cut(const Scene& scene, int planes, bool again) {
  const Placement& at = fit_.placement;
  const float cell = drawing_->cell * at.scale;
  const float cosine = cell / 2 * std::abs(std::cos(at.roll));
  const float sine = cell / 2 * std::abs(std::sin(at.roll));
  const auto columns = static_cast<float>(drawing_->columns);
  const auto rows = static_cast<float>(drawing_->rows);
  const auto window = [&](float room) {
    const float across = room * (columns * cosine + rows * sine);
    const float down = room * (columns * sine + rows * cosine);
    return Window{at.x - across, at.y - down, at.x + across, at.y + down};
  };
  const float pixel = cell * drawing_->blur / Patch::kBlur;
  return (again && patch_.serves(scene, window(kLeastRoom), pixel, planes)) ||
         patch_.cut(scene, window(kRoom), pixel, planes);
}

Sampling Fitter::sampling() const {
  const auto& [x, y, scale, roll] = fit_.placement;
  const float a = scale * std::cos(roll);
  const float b = scale * std::sin(roll);
  // A halving of an odd side moves the centre.
  const Drawing& whole = catalogue_->objects[fit_.pose.object].drawing;
  const float u = drawing_->x - whole.x;
  const float v = drawing_->y - whole.y;
  Sampling map =
      patch_.sampling(x + a * u + b * v, y - b * u + a * v, a * drawing_->cell, b * drawing_->cell);
  map.unit = unit_;
  map.level = level_;
  return map;
}

void Fitter::look() {
  canvas_.draw(fit_.pose);
  kernels_->fit.sample(patch_.plane(0), sampling(), canvas_.cells(), canvas_.cells().seen);
}

// Weighs each cell by how well the frame's edges run along the view's, whichever side is lighter.
void Fitter::mark_agreement(float* weights) {
  constexpr float kEdge = 0.06F; // of the drawing's range, across two cells
  const Cells& c = canvas_.cells();
  const float tone =
      kernels_->fit.total(c.ink, c.count) / (kernels_->fit.total(c.opacity, c.count) + 1e-6F);
  kernels_->fit.shade(c, {1, 0, tone - 0.4F, 0, 0, 0, 0, 0, 0});
  const int down = c.columns;
  for (int i = c.begin; i < c.end; ++i) {
    const float px = c.expected[i + 1] - c.expected[i - 1];
    const float py = c.expected[i + down] - c.expected[i - down];
    const float sx = (c.seen[i + 1] - c.seen[i - 1]) * unit_;
    const float sy = (c.seen[i + down] - c.seen[i - down]) * unit_;
    const float along = px * sx + py * sy;
    const float cosine2 =
        along * along / ((px * px + py * py + kEdge * kEdge) * (sx * sx + sy * sy + kEdge * kEdge));
    weights[i] = cosine2 > 0 ? c.surround[i] * cosine2 * cosine2 * cosine2 : 0;
  }
}

// Puts the frame's values in the drawing's range, and lights the view by plain least squares.
// False if the frame has no contrast there.
bool Fitter::meter(bool warily) {
  unit_ = 1;
  level_ = 0;
  light_ = {};
  look();
  Cells cells = canvas_.cells();
  const auto [area, mean, variance] = kernels_->fit.spread(cells);
  if (!(area > 12 && variance > 1e-9F * mean * mean && variance < 1e36F && variance > 1e-36F)) {
    return false;
  }
  unit_ = drawing_->contrast / std::sqrt(variance);
  level_ = -mean * unit_;
  if (warily) {
    mark_agreement(canvas_.spare(0));
    cells.surround = canvas_.spare(0);
  }
  Normal normal{};
  kernels_->fit.meter(cells, unit_, level_, drawing_->contrast * drawing_->contrast / 4, normal);
  relight(normal, kBackdrop + 1);
  kernels_->fit.shade(cells, light_);
  expect(kernels_->fit.scatter(cells, 0));
  constexpr float kCutoff = 0.12F; // of the drawing's range
  light_.cutoff = warily ? kCutoff * kCutoff * light_.gain * light_.gain : light_.cutoff;
  return true;
}

// A shadow, or what hides a part, leaves errors that spread over many cells. Differences cancel
// them, but also the faint shading that shows the angle of a plain object, so they are for a poor
// fit only.
void Fitter::choose_correlation() {
  constexpr float kPoor =
      0.06F; // of the drawing's range: the residuals' deviation inside the outline
  constexpr float kCorrelation = 0.95F; // short of 1, so that the offset is still determined
  const Scatter plain = kernels_->fit.scatter(canvas_.cells(), 0);
  const float correlation =
      plain.inside > kPoor * kPoor * light_.gain * light_.gain ? kCorrelation : 0;
  if (correlation != light_.correlation) {
    light_.correlation = correlation;
    expect(correlation == 0 ? plain : kernels_->fit.scatter(canvas_.cells(), correlation));
  }
}

void Fitter::compare(float visible) {
  // Away from its station an object may stand on anything, so its outline is trusted less. The
  // variance of differences is a small part of the backdrop's own.
  constexpr float kRoaming = 3, kDifferenced = 20; // times the clutter
  constexpr float kUnseen = 0.5F; // the weight of what glare hides, at a fixed station
  const float distrust = light_.correlation > 0 ? kDifferenced : roaming_ ? kRoaming : 1;
  fit_.misfit = misfit_of(*kernels_, canvas_, light_.clutter * distrust);
  if (visible < 1) {
    fit_.support = support_of(canvas_, catalogue_->objects[fit_.pose.object].calibration.detail,
                              roaming_ ? 1 : kUnseen);
  }
}

float Fitter::compare_chroma() {
  const Cells& cells = canvas_.cells();
  Sampling map = sampling();
  map.unit /= light_.gain;
  map.level = 0;
  kernels_->fit.sample(patch_.plane(1), map, cells, canvas_.spare(0));
  kernels_->fit.sample(patch_.plane(2), map, cells, canvas_.spare(1));
  return chroma_misfit(kernels_->fit.compare_chroma(cells, canvas_.spare(0), canvas_.spare(1),
                                                    canvas_.draw_chroma(fit_.pose)));
}

Fit Fitter::fit(const Scene& scene, const Drawing& drawing, const Fit& start,
                const Effort& effort) {
  drawing_ = &drawing;
  roaming_ = effort.visible >= kMostlyHidden && effort.visible < 1;
  fit_ = {start.pose, start.placement};
  first_roll_ = catalogue_->objects[start.pose.object].in_plane ? 0 : start.placement.roll;
  const bool coloured =
      effort.fine && drawing.planes == Drawing::kPlanes && scene.pixels.channels == 3;
  canvas_.prepare(drawing);
  if (!cut(scene, coloured ? 3 : 1, effort.again) || !meter(effort.visible < kMostlyHidden)) {
    return fit_;
  }
  for (int steps = 0;; ++steps) {
    const float hopeless = steps == 0 ? effort.hopeless_start : effort.hopeless;
    // A step hardly ever makes a fit worse, and the misfit is 1 until it is known.
    if (effort.enough > 0 || (steps < 2 && hopeless < fit_.misfit)) {
      compare(1);
      if (fit_.misfit < effort.enough || fit_.misfit > hopeless) {
        break;
      }
    }
    // Plain values pull a rough start in from further away than differences do.
    if (roaming_ && (effort.fine || steps > 0)) {
      choose_correlation();
    }
    const bool last = step(effort.fine) < effort.settled || steps + 1 >= effort.steps;
    look();
    kernels_->fit.shade(canvas_.cells(), light_);
    if (last) {
      compare(effort.visible);
      break;
    }
  }
  fit_.chroma = coloured ? compare_chroma() : 0;
  return fit_;
}

} // namespace eigenpose::detail
