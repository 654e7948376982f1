#include "fit/easel.hpp"

#include <cstdlib>
#include <limits>

#include "model/poses.hpp"

namespace eigenpose::detail {
namespace {

constexpr int kCoarsestCells = 500; // a drawing is halved until it has no more
constexpr double kViewDegrees = 10; // from one sample view to the next; twice that with two angles
constexpr float kContrast = 0.3F;   // of the drawing's range, between the object and its backdrop

} // namespace

// Every other row is enough.
float range_of(const Picture& picture) {
  std::array<float, kMaxLanes> least{};
  std::array<float, kMaxLanes> most{};
  least.fill(std::numeric_limits<float>::max());
  most.fill(-std::numeric_limits<float>::max());
  for (Index y = 0; y < picture.height; y += 2) {
    const float* const row = picture.pixels + y * picture.pitch;
    for (Index x = 0; x < picture.width; ++x) {
      least[x % kMaxLanes] = std::min(least[x % kMaxLanes], row[x]);
      most[x % kMaxLanes] = std::max(most[x % kMaxLanes], row[x]);
    }
  }
  return *std::max_element(most.begin(), most.end()) -
         *std::min_element(least.begin(), least.end());
}

std::vector<Drawing> halvings_of(const Drawing& drawing) {
  std::vector<Drawing> halvings;
  for (const Drawing* last = &drawing;
       last->columns * last->rows > kCoarsestCells && std::min(last->columns, last->rows) >= 14;
       last = &halvings.front()) {
    halvings.insert(halvings.begin(), halved(*last));
  }
  return halvings;
}

std::vector<SampleView> sample_views(const Catalogue& catalogue, int index) {
  std::vector<SampleView> views;
  const Object& object = catalogue.objects[index];
  for (int sheet = 0; sheet < static_cast<int>(object.sheets.size()); ++sheet) {
    const auto positions = [&](const KnotAxis& axis) {
      const double span = axis.high() - axis.low();
      const double steps = std::ceil(span * axis.step / (kViewDegrees * object.axes()));
      const int count = axis.present() ? static_cast<int>(std::clamp(steps, 3.0, 60.0)) : 1;
      std::vector<float> along(count);
      for (int i = 0; i < count; ++i) {
        along[i] = static_cast<float>(axis.low() + span * (i + 0.5) / count);
      }
      return along;
    };
    for (const float tilt : positions(object.sheets[sheet].axes[1])) {
      for (const float turn : positions(object.sheets[sheet].axes[0])) {
        const Pose pose = {index, sheet, {turn, tilt}};
        const double roll = object.drawing.spin * angle_of(catalogue, pose) * kRadiansPerDegree;
        views.push_back({pose, static_cast<float>(roll), 0, 0, window_side(object.drawing)});
      }
    }
  }
  return views;
}

bool same_slope(const Catalogue& catalogue, const SampleView* views, int count, int first,
                int second) {
  const int apart = std::abs(first - second);
  return std::min(apart, count - apart) <= std::min(2, count / 6) ||
         (catalogue.objects[views->pose.object].axes() == 2 &&
          degrees_apart(catalogue, views[first].pose, views[second].pose) < 3 * kViewDegrees);
}

Easel::Easel(const Kernels& kernels, const Catalogue& catalogue, int cells)
    : kernels_(&kernels), catalogue_(&catalogue), canvas_(kernels, catalogue), cells_(cells),
      side_((cells + 2) * kFeatureStride), pitch_(round_up(side_, kMaxLanes)),
      u_(Index{side_} * pitch_), v_(u_.size()), pixels_(u_.size()),
      scratch_(Index{2} * kFeatures * (pitch_ + 2 * kMaxLanes)),
      features_(Index{cells + 2} * (cells + 2) * kFeatures) {
  for (int i = 0; i < side_ * pitch_; ++i) {
    const std::div_t at = std::div(i, pitch_);
    u_[i] = static_cast<float>(2 * at.rem + 1 - side_) / 2;
    v_[i] = static_cast<float>(2 * at.quot + 1 - side_) / 2;
  }
}

void Easel::frame(SampleView& view, const std::vector<Drawing>& halvings) {
  constexpr float kRadii = 3.5F; // of gyration, across the window: a disc fills four fifths of it
  // Of the drawing's window. A smaller one would need a finer and slower scan.
  constexpr float kLeastSide = 0.9F, kMostSide = 1.15F;
  const Drawing& whole = catalogue_->objects[view.pose.object].drawing;
  const Drawing& drawing = halvings.empty() ? whole : halvings.front();
  canvas_.prepare(drawing);
  canvas_.draw(view.pose);
  const Cells& cells = canvas_.cells();
  float area = 0, u = 0, v = 0, squares = 0;
  for (int i = 0; i < cells.count; ++i) {
    area += cells.opacity[i];
    u += cells.opacity[i] * cells.u[i];
    v += cells.opacity[i] * cells.v[i];
    squares += cells.opacity[i] * (cells.u[i] * cells.u[i] + cells.v[i] * cells.v[i]);
  }
  if (whole.spin != 0 || !(area > 1)) {
    return;
  }
  u /= area;
  v /= area;
  const float radius = drawing.cell * std::sqrt(std::max(squares / area - u * u - v * v, 0.0F));
  view.x = drawing.x - whole.x + u * drawing.cell;
  view.y = drawing.y - whole.y + v * drawing.cell;
  view.side = std::clamp(kRadii * radius, kLeastSide * view.side, kMostSide * view.side);
}

float Easel::bends(const SampleView& view) {
  constexpr float kFaint = 0.35F; // of the mean squared gradient: a weaker one counts for less
  canvas_.prepare(catalogue_->objects[view.pose.object].drawing);
  canvas_.draw(view.pose);
  const Cells cells = canvas_.cells();
  const int down = cells.columns;
  float* const x = canvas_.spare(0);
  float* const y = canvas_.spare(1);
  float* const values = canvas_.spare(2);
  for (int i = 0; i < cells.count; ++i) {
    x[i] = cells.ink[i + 1] - cells.ink[i - 1];
    y[i] = cells.ink[i + down] - cells.ink[i - down];
    values[i] = cells.opacity[i] * (x[i] * x[i] + y[i] * y[i]);
  }
  const auto total = [&](const float* run) { return kernels_->fit.total(run, cells.count); };
  const float faint = kFaint * total(values) / (total(cells.opacity) + 1e-6F) + 1e-9F;
  for (int i = 0; i < cells.count; ++i) {
    const float rate = 1 / std::sqrt(x[i] * x[i] + y[i] * y[i] + faint);
    x[i] *= rate;
    y[i] *= rate;
  }
  std::fill_n(values, down, 0.0F);
  for (int i = down; i < cells.count; ++i) {
    const auto change = [&](int lag) {
      return (x[i] - x[i - lag]) * (x[i] - x[i - lag]) + (y[i] - y[i - lag]) * (y[i] - y[i - lag]);
    };
    const float* const a = cells.opacity + i;
    values[i] = a[-1] * a[1] * a[-down] * a[down] * a[0] * a[0] * (change(1) + change(down));
  }
  return total(values);
}

void Easel::add_features(const SampleView& view, const std::vector<Drawing>& halvings,
                         std::vector<float>& out) {
  // The coarsest drawing that is about as fine as the window.
  const Drawing& whole = catalogue_->objects[view.pose.object].drawing;
  const int pixels = cells_ * kFeatureStride;
  const auto fine_enough = std::find_if(halvings.begin(), halvings.end(), [&](const Drawing& half) {
    return std::max(half.columns, half.rows) >= pixels * 3 / 4;
  });
  const Drawing& drawing = fine_enough != halvings.end() ? *fine_enough : whole;
  canvas_.prepare(drawing);
  canvas_.draw(view.pose);
  Cells cells = canvas_.cells();
  cells.begin = 0;
  cells.end = cells.count;
  const float zoom = view.side / (static_cast<float>(pixels) * drawing.cell);
  const float a = zoom * std::cos(view.roll);
  const float b = zoom * std::sin(view.roll);
  const float x =
      static_cast<float>(drawing.columns - 1) / 2 + (whole.x + view.x - drawing.x) / drawing.cell;
  const float y =
      static_cast<float>(drawing.rows - 1) / 2 + (whole.y + view.y - drawing.y) / drawing.cell;
  const float tone = kernels_->fit.total(cells.ink, cells.count) /
                     (kernels_->fit.total(cells.opacity, cells.count) + 1e-6F);
  Cells window{};
  window.end = side_ * pitch_;
  window.u = u_.data();
  window.v = v_.data();
  const Index row = Index{cells_} * kFeatures;
  const Index pitch = Index{cells_ + 2} * kFeatures;
  const auto mean = out.insert(out.end(), row * cells_, 0.0F);
  for (const float backdrop : {tone - kContrast, tone + kContrast}) {
    kernels_->fit.shade(cells, {1, 0, backdrop, 0, 0, 0, 0, 0, 0});
    kernels_->fit.sample({cells.expected, drawing.columns, drawing.rows, drawing.columns},
                         {x, a, -b, y, b, a, 1, 0}, window, pixels_.data());
    kernels_->fit.features({pixels_.data(), side_, side_, pitch_},
                           kFaintGradient * kWindowCells / static_cast<float>(cells_),
                           kFeatureScale, scratch_.data(), features_.data(), pitch);
    for (Index i = 0; i < row * cells_; ++i) {
      mean[i] +=
          static_cast<float>(features_[(i / row + 1) * pitch + kFeatures + i % row]) / (2 * kUnit);
    }
  }
}

} // namespace eigenpose::detail
