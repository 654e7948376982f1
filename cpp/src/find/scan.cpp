#include "find/scan.hpp"

#include "eigenpose/eigenpose.hpp"
#include "model/poses.hpp"

namespace eigenpose::detail {
namespace {

constexpr double kLevelRatio = 1.19; // four levels an octave
constexpr int kOverhang = 2;         // cells by which a window may stick out of the scene

// A scan keeps one peak for this many windows of its finest level, and never fewer than the least.
constexpr Index kWindowsPerPeak = 15;
constexpr Index kFewestPeaks = 24;

constexpr Index kWindowRow = Index{kWindowCells} * kFeatures;

int pixels_along(double length, double pixel) {
  return static_cast<int>(std::lround(length / pixel));
}

// Cells along a side of a level, with those that windows overhang.
Index padded_cells(int pixels) { return pixels / kFeatureStride + 2 * kOverhang; }

std::size_t peaks_for(int width, int height) {
  return std::max(padded_cells(width) * padded_cells(height) / kWindowsPerPeak, kFewestPeaks);
}

// Where a parabola through three costs is lowest, from the middle one.
float vertex(float before, float at, float after) {
  const float bend = before + after - 2 * at;
  return bend > 1e-9F && bend < 1e9F ? (before - after) / (2 * bend) : 0;
}

} // namespace

Scan::Scan(const Kernels& kernels, const Catalogue& catalogue, const Templates& templates,
           double width, double height, double least_scale)
    : kernels_(&kernels), catalogue_(&catalogue), templates_(&templates), resampler_(kernels),
      least_window_(kNever), most_window_(0) {
  for (const SampleView& view : templates.views()) {
    least_window_ = std::min<double>(least_window_, view.side);
    most_window_ = std::max<double>(most_window_, view.side);
  }
  finest_pixel_ = std::max(least_window_ * least_scale / kWindowPixels, kFinestPixel);
  // The least is the window that guess_again reads.
  const int columns = std::max(pixels_along(width, finest_pixel_), 2 * kWindowPixels);
  const int rows = std::max(pixels_along(height, finest_pixel_), 2 * kWindowPixels);
  const Index pitch = round_up(columns, kMaxLanes);
  finest_.resize(pitch * rows);
  coarser_.resize(pitch * rows);
  scratch_.resize(2 * Index{kFeatures} * (pitch + 2 * Index{kMaxLanes}));
  view_costs_.resize(templates.scratch_size());
  // A scan reads and writes whole vectors of windows.
  costs_.resize(padded_cells(columns) * padded_cells(rows) + Index{3} * kMaxLanes);
  features_.resize(costs_.size() * kFeatures);
  bytes_.resize(features_.size());
  most_peaks_ = peaks_for(columns, rows);
  peaks_.resize(most_peaks_);
  heap_.reserve(most_peaks_);
}

// Whether a level shows an object at the size of the window, give or take half a level.
bool Scan::wanted(int object, double pixel, const Quarry& quarry) const {
  constexpr double kSlack = 1.14;
  const auto [least, most] = templates_->sides(object);
  const double side = pixel * kWindowPixels;
  return (quarry.object == kAnyObject || quarry.object == object) &&
         side * kSlack >= least * quarry.least_scale && side <= most * quarry.most_scale * kSlack;
}

Picture Scan::read_level(const Scene& scene, const Window& window, double pixel,
                         Buffer<float>& memory) {
  const int width = pixels_along(window.right - window.left, pixel);
  const int height = pixels_along(window.bottom - window.top, pixel);
  const Picture level = {memory.data(), width, height, round_up(width, kMaxLanes)};
  scene.read(resampler_, window, {level.pixels, width, height, 1, level.pitch, 0});
  return level;
}

void Scan::keep(const Peak& peak) {
  const auto better = [&](int a, int b) { return peaks_[a].cost < peaks_[b].cost; };
  if (heap_.size() < peaks_wanted_) {
    heap_.push_back(static_cast<int>(heap_.size()));
  } else {
    std::pop_heap(heap_.begin(), heap_.end(), better);
  }
  peaks_[heap_.back()] = peak;
  std::push_heap(heap_.begin(), heap_.end(), better);
}

Index Scan::scan_level(const Picture& level, const Window& window, double pixel) {
  const Index pitch = padded_cells(level.width) * kFeatures;
  const Index columns = padded_cells(level.width) - kWindowCells + 1;
  const Index rows = padded_cells(level.height) - kWindowCells + 1;
  std::fill_n(features_.begin(), pitch * padded_cells(level.height), 0);
  kernels_->fit.features(level, faint_, kFeatureScale, scratch_.data(),
                         &features_[kOverhang * (pitch + kFeatures)], pitch);
  const Index across = pitch / kFeatures;
  std::transform(features_.begin(), features_.begin() + pitch * padded_cells(level.height),
                 bytes_.begin(), [](std::int16_t feature) { return as_byte(feature); });
  // Windows that would wrap round the right edge are scanned too, and ignored.
  const Index scanned =
      ((rows - 1) * across + columns + 2 * kMaxLanes - 1) / (Index{2} * kMaxLanes) * 2 * kMaxLanes;
  kernels_->fit.scan(bytes_.data(), across, scanned, templates_->scan_weights(), costs_.data());
  Peak peak; // NOLINT(*-member-init): written before it is read
  const auto cost = [&](Index x, Index y) {
    return x >= 0 && x < columns && y >= 0 && y < rows ? costs_[y * across + x] : kNever;
  };
  for (Index y = 0; y < rows; ++y) {
    for (Index x = 0; x < columns; ++x) {
      const float own = costs_[y * across + x];
      const float worst = heap_.size() < peaks_wanted_ ? 0 : peaks_[heap_.front()].cost;
      if (!(own < worst && own < cost(x - 1, y) && own <= cost(x + 1, y) && own < cost(x, y - 1) &&
            own <= cost(x, y + 1))) {
        continue;
      }
      const auto centre = [](Index first, float shift, double from, double to, int pixels) {
        const double cells = static_cast<double>(first - kOverhang) + kWindowCells / 2.0 + shift;
        return static_cast<float>(from + cells * kFeatureStride * (to - from) / pixels);
      };
      peak.cost = own;
      peak.x = centre(x, vertex(cost(x - 1, y), own, cost(x + 1, y)), window.left, window.right,
                      level.width);
      peak.y = centre(y, vertex(cost(x, y - 1), own, cost(x, y + 1)), window.top, window.bottom,
                      level.height);
      peak.pixel = static_cast<float>(pixel);
      for (Index row = 0; row < kWindowCells; ++row) {
        std::copy_n(&features_[(y + row) * pitch + x * kFeatures], kWindowRow,
                    &peak.features[row * kWindowRow]);
      }
      keep(peak);
    }
  }
  return columns * rows;
}

void Scan::guess(const Peak& peak, Templates::Care care, const Quarry& quarry, int guesses,
                 Leads& leads) {
  const std::vector<SampleView>& views = templates_->views();
  float* const costs = view_costs_.data();
  templates_->costs(peak.features.data(), care, costs);
  for (int object = 0; object < static_cast<int>(catalogue_->objects.size()); ++object) {
    if (!wanted(object, peak.pixel, quarry)) {
      std::fill(costs + templates_->first_view(object), costs + templates_->first_view(object + 1),
                0.0F);
    }
  }
  for (int found = 0; found < guesses && !leads.full(); ++found) {
    const int best = kernels_->argmin(costs, templates_->scratch_size());
    if (!(costs[best] < 0)) {
      return;
    }
    const auto& [pose, roll, right, down, side, bends] = views[best];
    const Object& own = catalogue_->objects[pose.object];
    const auto allowed = static_cast<float>(std::clamp<double>(
        peak.pixel * kWindowPixels / side, quarry.least_scale, quarry.most_scale));
    leads.add({{pose, {peak.x - allowed * right, peak.y - allowed * down, allowed, roll}},
               costs[best],
               peak.x,
               peak.y,
               bends});
    // A flat part's outline often comes round again, and its one view is quick to try.
    guesses = found == 0 && own.drawing.spin != 0 ? std::max(guesses, kSpinGuesses) : guesses;
    if (found + 1 == guesses) {
      return;
    }
    // The views on the slopes of this one would lead to the same fit.
    const int first = templates_->first_view(pose.object);
    const int count = templates_->first_view(pose.object + 1) - first;
    for (int i = 0; i < count; ++i) {
      if (same_slope(*catalogue_, &views[first], count, best - first, i)) {
        costs[first + i] = 0;
      }
    }
  }
}

Index Scan::run(const Scene& scene, const Window& region, const Quarry& quarry, Leads& leads) {
  heap_.clear();
  leads.clear();
  const bool any = quarry.object == kAnyObject;
  const Templates::Sides own = templates_->sides(any ? 0 : quarry.object);
  const double finest = std::max(
      (any ? least_window_ : own.least) * quarry.least_scale / kWindowPixels, finest_pixel_);
  const double coarsest =
      std::max((any ? most_window_ : own.most) * quarry.most_scale / kWindowPixels, finest);
  const int levels = std::max(
      static_cast<int>(std::ceil(std::log(coarsest / finest) / std::log(kLevelRatio) - 0.1)), 1);
  const double shortest = std::min(region.right - region.left, region.bottom - region.top);
  Index windows = 0;
  for (int level = 0; level < levels; ++level) {
    const double pixel = finest * std::pow(coarsest / finest, (level + 0.5) / levels);
    bool needed = false;
    for (int object = 0; object < static_cast<int>(catalogue_->objects.size()); ++object) {
      needed = needed || wanted(object, pixel, quarry);
    }
    if (!needed || padded_cells(pixels_along(shortest, pixel)) < kWindowCells) {
      continue;
    }
    const bool first = windows == 0;
    const Picture picture =
        read_level(first ? scene : reduced_, region, pixel, first ? finest_ : coarser_);
    if (first) {
      constexpr Index kBytes = sizeof(float);
      reduced_ = {{reinterpret_cast<const std::uint8_t*>(picture.pixels), picture.width,
                   picture.height, 1, picture.pitch * kBytes, kBytes, 0, Sample::f32, false, 1},
                  region};
      faint_ = kFaintGradient * range_of(picture);
      peaks_wanted_ = std::min(peaks_for(picture.width, picture.height), most_peaks_);
      if (faint_ > 1e15F) {
        throw Error(ErrorCode::bad_frame, "the image has pixels that are infinite or beyond 1e17");
      }
      if (!(faint_ > 1e-18F)) {
        return 0;
      }
    }
    windows += scan_level(picture, region, pixel);
  }
  for (const int peak : heap_) {
    guess(peaks_[peak], Templates::rough, quarry, 1, leads);
  }
  std::sort(leads.begin(), leads.end(),
            [](const Lead& a, const Lead& b) { return a.cost < b.cost; });
  return windows;
}

void Scan::guess_again(const Fit& fit, const Quarry& quarry, int guesses, Leads& leads) {
  constexpr int kCells = kWindowCells + 2;
  constexpr int kSide = kCells * kFeatureStride;
  const SampleView& view = templates_->nearest(fit.pose);
  const float x = fit.placement.x + fit.placement.scale * view.x;
  const float y = fit.placement.y + fit.placement.scale * view.y;
  const float pixel = fit.placement.scale * view.side / kWindowPixels;
  const float reach = pixel * kSide / 2;
  const Picture picture = {coarser_.data(), kSide, kSide, round_up(kSide, kMaxLanes)};
  reduced_.read(resampler_, {x - reach, y - reach, x + reach, y + reach},
                {picture.pixels, kSide, kSide, 1, picture.pitch, 0});
  kernels_->fit.features(picture, faint_, kFeatureScale, scratch_.data(), features_.data(),
                         Index{kCells} * kFeatures);
  alignas(kCacheLine) Peak peak = {0, x, y, pixel, {}};
  for (Index row = 0; row < kWindowCells; ++row) {
    std::copy_n(&features_[((row + 1) * kCells + 1) * kFeatures], kWindowRow,
                &peak.features[row * kWindowRow]);
  }
  guess(peak, Templates::close, quarry, guesses, leads);
}

} // namespace eigenpose::detail
