// One Gauss-Newton step of a fit: its priors, its solution, and the limits on what it changes.
#include <Eigen/Core>

#include "fit/fit.hpp"
#include "model/poses.hpp"

namespace eigenpose::detail {
namespace {

// The gain lies within these multiples of the one that matches the contrast. Without a floor, an
// object with no markings would pass for one whose markings had faded.
constexpr float kLeastGain = 0.25F;
constexpr float kMostGain = 10;
constexpr float kLeastNoise = 0.012F; // of the drawing's range: it is never truer than this

// Neighbouring cells share their errors, so about this many make one measurement.
constexpr float kRedundancy = 6;

// Solves for the terms after the residual by L D L', which leaves 1 / D on the diagonal.
std::array<float, kTerms> solve(Normal& normal, int terms) {
  auto& a = normal.products;
  // Rows are eliminated whole, with their right-hand sides in the residual's column.
  using Row = Eigen::Map<Eigen::Array<float, Normal::kPitch, 1>>;
  for (int i = 1; i < terms; ++i) {
    a[i][kResidual] = a[kResidual][i];
  }
  std::array<float, kTerms> x{};
  for (int i = 1; i < terms; ++i) {
    const float reciprocal = 1 / std::max(a[i][i], 1e-9F);
    const Row::PlainObject pivot = Row(a[i]) * reciprocal;
    for (int j = i + 1; j < terms; ++j) {
      Row(a[j]) -= a[i][j] * pivot;
    }
    a[i][i] = reciprocal;
    x[i] = a[i][kResidual];
  }
  for (int i = terms - 1; i >= 1; --i) {
    for (int k = i + 1; k < terms; ++k) {
      x[i] -= a[i][k] * x[k];
    }
    // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): terms is from 1 to kTerms
    x[i] = std::isfinite(x[i] * a[i][i]) ? x[i] * a[i][i] : 0;
  }
  return x;
}

// Priors hold what the picture does not show, as the turn of a cylinder or the gain of a blank.
void hold(Normal& normal, Term term, float off_by, double deviation) {
  const auto weight = static_cast<float>(kRedundancy / (deviation * deviation));
  normal.products[term][term] = normal.products[term][term] * 1.0001F + weight;
  normal.products[kResidual][term] -= weight * off_by;
}

float radius_of(const Drawing& drawing) {
  return static_cast<float>(std::max(drawing.columns, drawing.rows)) / 2;
}

} // namespace

// Solves for the terms, and changes the light by its own. Returns every term's change.
std::array<float, kTerms> Fitter::relight(Normal& normal, int terms) {
  hold(normal, kGain, light_.gain - 1, 1);
  hold(normal, kOffset, 0, 10);
  hold(normal, kBackdrop, 0, 10);
  const float mean_ink = normal.products[kGain][kOffset] / normal.products[kOffset][kOffset];
  const std::array<float, kTerms> change = solve(normal, terms);
  const float gain = std::clamp(light_.gain + change[kGain], kLeastGain, kMostGain);
  // A gain that is held back leaves its share of the mean to the offset.
  light_.offset += change[kOffset] + (light_.gain + change[kGain] - gain) * mean_ink;
  light_.gain = gain;
  light_.backdrop += change[kBackdrop];
  // With more of a ramp, any view would pass for a smooth glare.
  const float steepest = 0.4F * gain / radius_of(*drawing_);
  light_.ramp_x = std::clamp(light_.ramp_x + change[kRampX], -steepest, steepest);
  light_.ramp_y = std::clamp(light_.ramp_y + change[kRampY], -steepest, steepest);
  light_.blur_x = std::clamp(light_.blur_x + change[kBlurX], -0.4F, 0.5F);
  light_.blur_y = std::clamp(light_.blur_y + change[kBlurY], -0.4F, 0.5F);
  return change;
}

void Fitter::expect(const Scatter& scatter) {
  const float gain2 = light_.gain * light_.gain;
  fit_.noise = scatter.inside / gain2;
  light_.noise = std::max(scatter.inside, kLeastNoise * kLeastNoise * gain2);
  light_.noise = std::min(light_.noise, light_.cutoff / 4);
  light_.clutter = std::max(scatter.outside - light_.noise, 0.0F);
}

// Returns about how many cells it moved the view's edge.
float Fitter::step(bool blurs) {
  const Object& object = catalogue_->objects[fit_.pose.object];
  const Sheet& sheet = catalogue_->sheet(fit_.pose);
  const int terms = object.axes() == 2 ? kTerms : blurs ? kTilt : kBlurX;
  canvas_.draw_slopes(fit_.pose);
  Normal normal{};
  kernels_->fit.linearize(canvas_.cells(), light_, terms, normal);

  const float radius = radius_of(*drawing_);
  hold(normal, kRampX, light_.ramp_x, 0.2 * light_.gain / radius + 1e-6);
  hold(normal, kRampY, light_.ramp_y, 0.2 * light_.gain / radius + 1e-6);
  hold(normal, kShiftX, 0, 2);
  hold(normal, kShiftY, 0, 2);
  const bool wary = light_.cutoff < Light{}.cutoff; // and so at a fixed station
  hold(normal, kScale, wary ? fit_.placement.scale - 1 : 0, wary ? 0.02 : 0.1);
  const bool spins = drawing_->spin != 0;
  hold(normal, kRoll, spins ? 0 : fit_.placement.roll - first_roll_,
       object.in_plane && !spins ? 1e-5 : 0.12);
  hold(normal, kTurn, 0, 10 / sheet.axes[0].step);
  hold(normal, kTilt, 0, 10 / sheet.axes[1].step);
  hold(normal, kBlurX, light_.blur_x, blurs ? 0.5 : 1e-5);
  hold(normal, kBlurY, light_.blur_y, blurs ? 0.5 : 1e-5);
  const std::array<float, kTerms> change = relight(normal, terms);

  // What the step explains is no longer error.
  const auto& products = normal.products;
  float explained = 0;
  for (int term = 1; term < terms; ++term) {
    explained += change[term] * products[kResidual][term];
  }
  const float left =
      std::clamp(1 - explained / (products[kResidual][kResidual] + 1e-9F), 0.02F, 1.0F);
  expect({normal.scatter.inside * left, normal.scatter.outside * left});

  // Each reciprocal pivot is its term's variance, given the terms after it.
  const double turn = spins ? std::sqrt(products[kRoll][kRoll]) / kRadiansPerDegree
                            : std::sqrt(products[kTurn][kTurn]) * sheet.axes[0].step;
  fit_.sigma =
      std::sqrt(kRedundancy) *
      static_cast<float>(
          object.axes() == 1
              ? turn
              : std::hypot(turn * std::cos(tilt_of(*catalogue_, fit_.pose) * kRadiansPerDegree),
                           std::sqrt(products[kTilt][kTilt]) * sheet.axes[1].step));
  move(change);
  const auto turned = static_cast<float>(
      std::hypot(change[kTurn] * sheet.axes[0].step, change[kTilt] * sheet.axes[1].step) *
      kRadiansPerDegree);
  return std::hypot(change[kShiftX], change[kShiftY]) +
         radius *
             (std::hypot(change[kScale], change[kRoll]) + (fit_.overshoot > 0 ? 0 : turned / 2));
}

void Fitter::move(const std::array<float, kTerms>& change) {
  // Past these, the gradients say nothing.
  const auto most = [&](Term term, float limit) { return std::clamp(change[term], -limit, limit); };
  auto& [x, y, scale, roll] = fit_.placement;
  const float a = drawing_->cell * scale * std::cos(roll);
  const float b = drawing_->cell * scale * std::sin(roll);
  x += a * most(kShiftX, 2) + b * most(kShiftY, 2);
  y += a * most(kShiftY, 2) - b * most(kShiftX, 2);
  scale *= 1 + most(kScale, 0.12F);
  roll += most(kRoll, 0.2F);
  if (drawing_->spin != 0) {
    const double degrees = drawing_->spin * double{roll} / kRadiansPerDegree;
    fit_.pose = pose_at(*catalogue_, fit_.pose.object, degrees, fit_.overshoot);
    return;
  }
  fit_.overshoot = 0;
  for (int index = 0; index < 2; ++index) {
    const KnotAxis& axis = catalogue_->sheet(fit_.pose).axes[index];
    const auto step = static_cast<float>(axis.step);
    const float wanted = fit_.pose.at[index] + most(index == 0 ? kTurn : kTilt, 12 / step);
    fit_.pose.at[index] = axis.inside(wanted);
    fit_.overshoot += axis.closed ? 0 : std::abs(wanted - fit_.pose.at[index]) * step;
  }
}

} // namespace eigenpose::detail
