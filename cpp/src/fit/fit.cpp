#include "fit/fit.hpp"

#include <limits>
#include <numeric>

#include "model/poses.hpp"

namespace eigenpose::detail {
namespace {

constexpr float kRoom = 1.2F;    // the patch's side over the drawing's, for the view to move in
constexpr float kSettled = 0.1F; // cells: a step that moves no cell further is the last

constexpr float kFreedom = 3; // of the Student-t loss

// The gain lies within these multiples of the one that matches the contrast. Without a floor, an
// object with no markings would pass for one whose markings had faded.
constexpr float kLeastGain = 0.25F;
constexpr float kMostGain = 10;
constexpr float kLeastNoise = 0.012F; // of the drawing's range: it is never truer than this

// Neighbouring cells share their errors, so about this many make one measurement.
constexpr float kRedundancy = 6;

constexpr int kBlock = 4; // cells each way, that are hidden or visible together
constexpr int kMostBlocks = 1600;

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

// Solves for the terms after the residual by L D L', which leaves 1 / D on the diagonal.
std::array<float, kTerms> solve(Normal& normal, int terms) {
  auto& a = normal.products;
  std::array<float, kTerms> x{};
  for (int i = 1; i < terms; ++i) {
    x[i] = a[kResidual][i];
  }
  for (int i = 1; i < terms; ++i) {
    a[i][i] = 1 / std::max(a[i][i], 1e-9F);
    for (int j = i + 1; j < terms; ++j) {
      const float factor = a[i][j] * a[i][i];
      for (int k = j; k < terms; ++k) {
        a[j][k] -= factor * a[i][k];
      }
      x[j] -= factor * x[i];
    }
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

} // namespace

Fitter::Fitter(const Kernels& kernels, const Catalogue& catalogue)
    : kernels_(&kernels), catalogue_(&catalogue), canvas_(kernels, catalogue),
      patch_(kernels, most_patch_side(catalogue), most_planes(catalogue)) {}

bool Fitter::cut(const Scene& scene, int planes) {
  const auto& [x, y, scale, roll] = fit_.placement;
  const float cell = drawing_->cell * scale;
  const float cosine = kRoom / 2 * cell * std::abs(std::cos(roll));
  const float sine = kRoom / 2 * cell * std::abs(std::sin(roll));
  const auto columns = static_cast<float>(drawing_->columns);
  const auto rows = static_cast<float>(drawing_->rows);
  const float across = columns * cosine + rows * sine;
  const float down = columns * sine + rows * cosine;
  return patch_.cut(scene, {x - across, y - down, x + across, y + down},
                    cell * drawing_->blur / Patch::kBlur, planes);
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

void Fitter::render(bool slopes) {
  canvas_.draw(fit_.pose, slopes);
  const Cells& cells = canvas_.cells();
  kernels_->fit.sample(patch_.plane(0), sampling(), cells, cells.seen);
  kernels_->fit.shade(cells, light_);
}

// Weighs each cell by how well the frame's edges run along the view's, whichever side is lighter.
void Fitter::mark_agreement(float* weights) {
  constexpr float kEdge = 0.06F; // of the drawing's range, across two cells
  const Cells& c = canvas_.cells();
  const float tone =
      kernels_->fit.total(c.ink, c.count) / (kernels_->fit.total(c.opacity, c.count) + 1e-6F);
  kernels_->fit.shade(c, {1, 0, tone - 0.4F, 0, 0, 0, 0, 0, 0});
  const int down = c.columns;
  for (int i = 0; i < c.count; ++i) {
    const float px = c.expected[i + 1] - c.expected[i - 1];
    const float py = c.expected[i + down] - c.expected[i - down];
    const float sx = c.seen[i + 1] - c.seen[i - 1];
    const float sy = c.seen[i + down] - c.seen[i - down];
    const float along = px * sx + py * sy;
    const float cosine2 =
        along * along / ((px * px + py * py + kEdge * kEdge) * (sx * sx + sy * sy + kEdge * kEdge));
    weights[i] = cosine2 > 0 ? c.surround[i] * cosine2 * cosine2 * cosine2 : 0;
  }
  kernels_->fit.shade(c, light_);
}

// Puts the frame's values in the drawing's range, and lights the view by plain least squares.
// False if the frame has no contrast there.
bool Fitter::meter(bool warily) {
  const Cells& cells = canvas_.cells();
  unit_ = 1;
  level_ = 0;
  light_ = {};
  render(true);
  std::array<double, 3> sums{};
  for (int i = 0; i < cells.count; i += 3) { // a sample is enough
    const double weight = std::isnan(cells.seen[i]) ? 0 : cells.surround[i];
    const double value = weight > 0 ? cells.seen[i] : 0;
    sums = {sums[0] + weight, sums[1] + weight * value, sums[2] + weight * value * value};
  }
  const double mean = sums[1] / sums[0];
  const double variance = sums[2] / sums[0] - mean * mean;
  if (!(sums[0] > 4 && variance > 1e-9 * mean * mean && variance < 1e36 && variance > 1e-36)) {
    return false;
  }
  unit_ = drawing_->contrast / static_cast<float>(std::sqrt(variance));
  level_ = -static_cast<float>(mean) * unit_;
  for (int i = 0; i < cells.count; ++i) {
    cells.seen[i] = cells.seen[i] * unit_ + level_;
  }
  light_.noise = light_.clutter = drawing_->contrast * drawing_->contrast / 4;
  constexpr float kNearlyGaussian = 100;
  Cells trusted = cells;
  if (warily) {
    trusted.surround = canvas_.spare(0);
    mark_agreement(canvas_.spare(0));
  }
  step(trusted, kBackdrop + 1, kNearlyGaussian);
  constexpr float kCutoff = 0.14F; // of the drawing's range
  light_.cutoff = warily ? kCutoff * kCutoff * light_.gain * light_.gain : light_.cutoff;
  kernels_->fit.shade(cells, light_);
  return true;
}

// Returns about how many cells it moved the view's edge.
float Fitter::step(const Cells& cells, int terms, float freedom) {
  const Object& object = catalogue_->objects[fit_.pose.object];
  const Sheet& sheet = catalogue_->sheet(fit_.pose);
  Normal normal; // NOLINT(*-member-init): the kernel writes it
  kernels_->fit.linearize(cells, light_, terms, freedom, normal);

  // Priors hold what the picture does not show, as the turn of a cylinder or the gain of a blank.
  auto& products = normal.products;
  const auto hold = [&](Term term, float off_by, double deviation) {
    const auto weight = static_cast<float>(kRedundancy / (deviation * deviation));
    products[term][term] = products[term][term] * 1.0001F + weight;
    products[kResidual][term] -= weight * off_by;
  };
  const float radius = static_cast<float>(std::max(drawing_->columns, drawing_->rows)) / 2;
  hold(kGain, light_.gain - 1, 1);
  hold(kOffset, 0, 10);
  hold(kBackdrop, 0, 10);
  hold(kRampX, light_.ramp_x, 0.2 * light_.gain / radius + 1e-6);
  hold(kRampY, light_.ramp_y, 0.2 * light_.gain / radius + 1e-6);
  hold(kShiftX, 0, 2);
  hold(kShiftY, 0, 2);
  const bool wary = light_.cutoff < Light{}.cutoff; // and so at a fixed station
  hold(kScale, wary ? fit_.placement.scale - 1 : 0, wary ? 0.02 : 0.1);
  const bool spins = drawing_->spin != 0;
  hold(kRoll, spins ? 0 : fit_.placement.roll - first_roll_,
       object.in_plane && !spins ? 1e-5 : 0.12);
  hold(kTurn, 0, 10 / sheet.axes[0].step);
  hold(kTilt, 0, 10 / sheet.axes[1].step);
  hold(kBlurX, light_.blur_x, 0.5);
  hold(kBlurY, light_.blur_y, 0.5);
  const float mean_ink = products[kGain][kOffset] / products[kOffset][kOffset];
  const float squares = products[kResidual][kResidual];
  std::array<float, kTerms> change = solve(normal, terms);

  // What the step explains is no longer error.
  float explained = 0;
  for (int term = 1; term < terms; ++term) {
    explained += change[term] * products[kResidual][term];
  }
  const float left = std::clamp(1 - explained / (squares + 1e-9F), 0.02F, 1.0F);
  const float gain = std::clamp(light_.gain + change[kGain], kLeastGain, kMostGain);
  const float least = kLeastNoise * kLeastNoise * gain * gain;
  // A gain that is held back leaves its share of the mean to the offset.
  light_.offset += change[kOffset] + (light_.gain + change[kGain] - gain) * mean_ink;
  light_.gain = gain;
  light_.backdrop += change[kBackdrop];
  // With more of a ramp, any view would pass for a smooth glare.
  const float steepest = 0.4F * gain / radius;
  light_.ramp_x = std::clamp(light_.ramp_x + change[kRampX], -steepest, steepest);
  light_.ramp_y = std::clamp(light_.ramp_y + change[kRampY], -steepest, steepest);
  light_.blur_x = std::clamp(light_.blur_x + change[kBlurX], -0.4F, 0.5F);
  light_.blur_y = std::clamp(light_.blur_y + change[kBlurY], -0.4F, 0.5F);
  fit_.noise = normal.noise * left / (gain * gain);
  light_.noise = std::max(normal.noise * left, least);
  light_.noise = std::min(light_.noise, light_.cutoff / 4);
  light_.clutter = std::max(normal.clutter * left - light_.noise, 0.0F);
  if (terms <= kShiftX) {
    return 0;
  }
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

void Fitter::compare(float visible) {
  const Cells& cells = canvas_.cells();
  const std::array<float*, 3> maps = {canvas_.spare(0), canvas_.spare(1), canvas_.spare(2)};
  kernels_->fit.compare(cells, light_, maps[0], maps[1], maps[2]);
  const auto total = [&](int map) { return kernels_->fit.total(maps[map], cells.count); };
  // With no evidence, the misfit is 1. What is out of the frame or masked is none.
  const float doubt = 0.001F * static_cast<float>(cells.count);
  const float missing = std::max(total(2) - total(1), 0.0F);
  fit_.misfit = (total(0) + doubt + missing) / (total(1) + doubt + missing);
  if (visible >= 1) {
    return;
  }
  struct Block {
    float miss, both, drawn;
  };
  std::array<Block, kMostBlocks> blocks; // NOLINT(*-member-init): cleared as far as it is used
  const int across = (drawing_->columns + kBlock - 1) / kBlock;
  Block* const end = blocks.data() + Index{across} * ((drawing_->rows + kBlock - 1) / kBlock);
  std::fill(blocks.data(), end, Block{});
  for (int y = 0, i = 0; y < drawing_->rows; ++y) {
    for (int x = 0; x < drawing_->columns; ++x, ++i) {
      Block& block = blocks[y / kBlock * across + x / kBlock];
      block = {block.miss + maps[0][i], block.both + maps[1][i], block.drawn + maps[2][i]};
    }
  }
  constexpr float kClose = 0.6F;    // of the object's limit: a block with this misfit counts half
  constexpr float kLoosest = 0.15F; // limit: a part of anything meets a looser one
  const float close =
      kClose * std::min(catalogue_->objects[fit_.pose.object].calibration.detail, kLoosest);
  float agreeing = 0;
  float all = 1e-9F;
  for (const Block* block = blocks.data(); block != end; ++block) {
    const float unseen = std::max(block->drawn - block->both, 0.0F);
    const float off = (block->miss + unseen) / ((block->both + unseen) * close + 1e-9F);
    const float weight = std::sqrt(std::max(block->drawn, 0.0F)); // or the outline would decide
    agreeing += weight / (1 + off);
    all += weight;
  }
  fit_.support = agreeing / all * total(2) / (total(2) + doubt) * (1 - burnt_share() / 2);
}

// Of the view. A burnt-out spot shows nothing, but its rim can pass for an outline.
float Fitter::burnt_share() {
  constexpr float kNearly = 0.98F, kBrightInk = 0.85F;
  const Cells& cells = canvas_.cells();
  const float burnt = kNearly * white_ * unit_ + level_;
  float hidden = 0;
  for (int i = 0; i < cells.count; ++i) {
    hidden += cells.seen[i] > burnt && cells.ink[i] < kBrightInk ? cells.opacity[i] : 0;
  }
  return hidden / (kernels_->fit.total(cells.opacity, cells.count) + 1e-6F);
}

float Fitter::compare_chroma() {
  constexpr float kTint = 0.03F; // of the drawing's range: a lamp's colour may add this much
  const Cells& cells = canvas_.cells();
  canvas_.draw_chroma(fit_.pose);
  Sampling map = sampling();
  map.unit /= light_.gain;
  map.level = 0;
  const std::array<float*, 2> seen = {canvas_.spare(0), canvas_.spare(1)};
  kernels_->fit.sample(patch_.plane(1), map, cells, seen[0]);
  kernels_->fit.sample(patch_.plane(2), map, cells, seen[1]);
  float seen2 = 0;
  float drawn2 = 0;
  float product = 0;
  float area = 0;
  for (int i = 0; i < cells.count; ++i) {
    if (cells.opacity[i] > 0.9F && !std::isnan(seen[0][i] + seen[1][i])) {
      const std::array<float, 2> a = {std::abs(seen[0][i]), seen[1][i]};
      const std::array<float, 2> b = {canvas_.chroma()[i], canvas_.chroma()[cells.count + i]};
      seen2 += a[0] * a[0] + a[1] * a[1];
      drawn2 += b[0] * b[0] + b[1] * b[1];
      product += a[0] * b[0] + a[1] * b[1];
      area += 1;
    }
  }
  if (seen2 <= 1e-8F * area) { // a grey frame in three channels
    return 0;
  }
  // The gain of an object without markings is a guess, so saturation may differ by this factor.
  constexpr float kSaturation = 1.25F;
  const float gain = std::clamp(std::sqrt(drawn2 / seen2), 1 / kSaturation, kSaturation);
  const float both = gain * gain * seen2 + drawn2;
  return std::max(both - 2 * gain * product, 0.0F) / (both + 2 * kTint * kTint * area);
}

Fit Fitter::fit(const Scene& scene, const Drawing& drawing, const Fit& start,
                const Effort& effort) {
  drawing_ = &drawing;
  white_ = scene.pixels.sample == Sample::u8 ? 255 : std::numeric_limits<float>::infinity();
  fit_ = {start.pose, start.placement};
  first_roll_ = catalogue_->objects[start.pose.object].in_plane ? 0 : start.placement.roll;
  const bool coloured =
      effort.fine && drawing.planes == Drawing::kPlanes && scene.pixels.channels == 3;
  canvas_.prepare(drawing);
  if (!cut(scene, coloured ? 3 : 1) || !meter(effort.visible < 0.5F)) {
    return fit_;
  }
  for (int steps = 0;; ++steps) {
    if (effort.enough > 0 || (steps == 1 && effort.hopeless < 1)) {
      compare(1);
      if (fit_.misfit < effort.enough || (steps > 0 && fit_.misfit > effort.hopeless)) {
        break;
      }
      kernels_->fit.shade(canvas_.cells(), light_);
    }
    const bool last = step(canvas_.cells(), effort.fine ? kTerms : kBlurX, kFreedom) < kSettled ||
                      steps + 1 >= effort.steps;
    render(!last);
    if (last) {
      compare(effort.visible);
      break;
    }
  }
  fit_.chroma = coloured ? compare_chroma() : 0;
  return fit_;
}

int Fitter::sweep(std::array<Pose, 2>& others) {
  constexpr float kFaintAngle = 0.7F; // degrees of sigma
  constexpr float kWorth = 2.5F;      // times the fit's own mismatch
  const Sheet& sheet = catalogue_->sheet(fit_.pose);
  const int count = sheet.views.count[0];
  if (!(fit_.sigma > kFaintAngle) || count == 1) {
    return 0;
  }
  // What the frame shows inside the outline, in the drawing's own light.
  const Cells& cells = canvas_.cells();
  float* const target = canvas_.spare(0);
  float* const weights = canvas_.spare(1);
  for (int i = 0; i < cells.count; ++i) {
    const float residual = (cells.seen[i] - cells.expected[i]) / light_.gain;
    const bool inside = cells.opacity[i] > 0.97F && std::abs(residual) < 0.2F;
    target[i] = inside ? 255 * (cells.ink[i] + residual) : 0;
    weights[i] = inside ? cells.surround[i] : 0;
  }
  const int own = sheet.blend(sheet.views, fit_.pose.at).heaviest() - sheet.views.first;
  const auto mismatch = [&](int view) {
    const int item = sheet.views.first + own / count * count + view;
    return kernels_->fit.mismatch(drawing_->view(item), target, weights, cells.count);
  };
  std::array<float, 2> least{};
  least.fill(kWorth * mismatch(own % count));
  int found = 0;
  for (int view = 0; view < count; view += 2) {
    Pose pose = fit_.pose;
    pose.at[0] = static_cast<float>(sheet.axes[0].low()) +
                 static_cast<float>(view) / sheet.density(sheet.views, 0);
    pose.at[0] = sheet.axes[0].inside(pose.at[0]);
    const float cost = mismatch(view);
    if (cost < least[1] && distinct(*catalogue_, pose, fit_.pose)) {
      // A neighbour of the best so far takes its place, or none.
      const bool beside = found > 0 && degrees_apart(*catalogue_, pose, others[0]) <
                                           2 * distinct_degrees(catalogue_->objects[pose.object]);
      if (!beside) {
        others[1] = pose;
        least[1] = cost;
        found = std::min(found + 1, 2);
      }
      if (cost < least[0]) {
        others[1] = beside ? others[1] : others[0];
        least[1] = beside ? least[1] : least[0];
        others[0] = pose;
        least[0] = cost;
      }
    }
  }
  return found;
}

} // namespace eigenpose::detail
