#include "query/hidden.hpp"

#include <cstdlib>
#include <numeric>

#include "query/judge.hpp"

namespace eigenpose::detail {
namespace {

constexpr int kReach = 1; // cells of features by which the object may have moved, each way
constexpr int kShifts = 2 * kReach + 1;
constexpr Index kCells = Glimpses::kCells + 2 * kReach;
constexpr int kSide = kCells * kFeatureStride;
constexpr int kPitch = round_up(kSide, kMaxLanes);
constexpr int kFeatureCount = Glimpses::kCells * Glimpses::kCells * kFeatures;

constexpr float kMoved = 0.85F;    // of its agreement, that a view keeps for having moved
constexpr float kLongest = 0.5F;   // the power of a view's length that its agreement is divided by
constexpr float kMostZoom = 0.09F; // a fit that shrinks further is escaping what it does not match
constexpr int kStartsEach = 5;     // of an object
constexpr int kFollowed = 8;
constexpr int kCoarseSteps = 3, kFineSteps = 6;
constexpr float kVisible = 0.32F; // the share of a view that must agree

// A region, with room for a drawing's margin and for the object to have moved.
Window widened(const Window& region) {
  constexpr double kMargin = 0.15; // of its sides
  const double across = kMargin * (region.right - region.left);
  const double down = kMargin * (region.bottom - region.top);
  return {std::max(region.left - across, 0.0), std::max(region.top - down, 0.0),
          std::min(region.right + across, 1.0), std::min(region.bottom + down, 1.0)};
}

std::size_t most_rows(const Glimpses& glimpses) {
  int most = 0;
  for (const Glimpses::Own& own : glimpses.objects) {
    most = std::max(most, own.costs.rows());
  }
  return most;
}

} // namespace

Glimpses::Glimpses(const Kernels& kernels, const Catalogue& catalogue) {
  Easel easel(kernels, catalogue, kCells);
  for (int index = 0; index < static_cast<int>(catalogue.objects.size()); ++index) {
    if (!catalogue.objects[index].drawing.present()) {
      objects.emplace_back();
      continue;
    }
    Own own = {sample_views(catalogue, index),
               halvings_of(catalogue.objects[index].drawing),
               {},
               looks_burnt(catalogue.objects[index].drawing)};
    std::vector<float> rows;
    for (const SampleView& view : own.views) {
      easel.add_features(view, own.halvings, rows);
      const auto row = rows.end() - kFeatureCount;
      const float length2 = std::inner_product(row, rows.end(), row, 1e-9F);
      const float scale = -std::pow(length2, -kLongest);
      std::transform(row, rows.end(), row, [&](float value) { return value * scale; });
    }
    own.costs = Projection(kernels, rows, kFeatureCount, kFeatureCount, false);
    objects.push_back(std::move(own));
  }
}

Uncoverer::Uncoverer(const Tables& tables)
    : tables_(&tables), resampler_(*tables.kernels), glare_(*tables.kernels),
      fitter_(*tables.kernels, tables.catalogue), pixels_(Index{kSide} * kPitch),
      scratch_(Index{2} * kFeatures * (kPitch + 2 * kMaxLanes)),
      costs_(most_rows(*tables.glimpses)), least_(costs_.size()),
      features_(kCells * kCells * kFeatures), window_(kFeatureCount), shift_of_(costs_.size()),
      starts_(kStartsEach * tables.catalogue.objects.size()), fine_(std::size_t{3} * kFollowed),
      block_scratch_(tables.blocks.make_scratch()), matches_(tables.catalogue.knots) {}

Scene Uncoverer::scene_of(const Pixels& frame, int object) const {
  Scene scene = tables_->scene_of(frame, object);
  if (burnt_ != nullptr && !tables_->glimpses->objects[object].bright) {
    scene.mask = burnt_;
  }
  return scene;
}

// Adds the object's best few starts.
void Uncoverer::glimpse(const Pixels& frame, int object) {
  const Kernels& kernels = *tables_->kernels;
  const Drawing& drawing = tables_->catalogue.objects[object].drawing;
  const Glimpses::Own& own = tables_->glimpses->objects[object];
  const float cell = window_side(drawing) / Glimpses::kCells;
  const float reach = cell * kCells / 2;
  const Picture picture = {pixels_.data(), kSide, kSide, kPitch};
  scene_of(frame, object)
      .read(resampler_,
            {drawing.x - reach, drawing.y - reach, drawing.x + reach, drawing.y + reach},
            {picture.pixels, kSide, kSide, 1, kPitch, 0});
  // Twice the cells each way make a window twice as long.
  kernels.fit.features(picture, std::max(kFaintGradient * range_of(picture), 1e-18F),
                       kFeatureScale / 2, scratch_.data(), features_.data(), kCells * kFeatures);
  const int count = static_cast<int>(own.views.size());
  std::fill(least_.begin(), least_.end(), 0.0F);
  for (int shift = 0; shift < kShifts * kShifts; ++shift) {
    constexpr Index kRow = Index{Glimpses::kCells} * kFeatures;
    for (Index row = 0; row < Glimpses::kCells; ++row) {
      std::copy_n(&features_[((row + shift / kShifts) * kCells + shift % kShifts) * kFeatures],
                  kRow, &window_[row * kRow]);
    }
    own.costs.apply(window_.data(), costs_.data());
    for (int view = 0; view < count; ++view) {
      const float cost = costs_[view] * (shift == kShifts * kShifts / 2 ? 1 : kMoved);
      shift_of_[view] = cost < least_[view] ? shift : shift_of_[view];
      least_[view] = std::min(least_[view], cost);
    }
  }
  for (int found = 0; found < kStartsEach; ++found) {
    const int best = kernels.argmin(least_.data(), own.costs.rows());
    if (!(least_[best] < 0)) {
      return;
    }
    const std::div_t shift = std::div(shift_of_[best], kShifts);
    const Placement place = {drawing.x + cell * static_cast<float>(shift.rem - kReach),
                             drawing.y + cell * static_cast<float>(shift.quot - kReach), 1,
                             own.views[best].roll};
    starts_.add({{own.views[best].pose, place}, least_[best]});
    for (int view = 0; view < count; ++view) {
      least_[view] =
          same_slope(tables_->catalogue, own.views.data(), count, best, view) ? 0 : least_[view];
    }
  }
}

Fit Uncoverer::fit(const Pixels& frame, const Fit& start, bool fine) {
  const int object = start.pose.object;
  const std::vector<Drawing>& halvings = tables_->glimpses->objects[object].halvings;
  const Drawing& drawing =
      fine || halvings.empty() ? tables_->catalogue.objects[object].drawing : halvings.front();
  return fitter_.fit(scene_of(frame, object), drawing, start,
                     {fine ? kFineSteps : kCoarseSteps, kVisible, 0, 1, fine});
}

// Fits the starts in order, and goes further down them as long as no fit is convincing.
void Uncoverer::follow_starts(const Pixels& frame) {
  constexpr float kConvincing = 0.42F, kWorthSweeping = 0.25F; // of support
  constexpr int kFollowedAnyway = 4;
  // Of the best start's agreement, that another needs: once a fit is convincing, and before.
  constexpr float kNearBest = 0.75F, kFarFromBest = 0.5F;
  fine_.clear();
  float most = 0; // support
  const auto add = [&](const Fit& one) {
    fine_.add(one);
    most = std::max(most, one.support);
  };
  for (const Start& start : starts_) {
    const bool convinced = most > kConvincing;
    if (start.cost > (convinced ? kNearBest : kFarFromBest) * starts_[0].cost ||
        (convinced && &start - starts_.begin() >= kFollowedAnyway)) {
      return;
    }
    const Fit own = fit(frame, fit(frame, start.fit, false), true);
    add(own);
    std::array<Pose, 2> others{};
    const int count = own.support >= std::max(most, kWorthSweeping) ? fitter_.sweep(others) : 0;
    for (int i = 0; i < count; ++i) {
      add(fit(frame, {others[i], own.placement}, true));
    }
  }
}

Result Uncoverer::uncover(const Pixels& frame, const std::int16_t* cells, int object,
                          double distance, Result& rival) {
  const Result drawn = by_drawings(frame, object, rival);
  return drawn.status == Status::unknown && tables_->blocks.present()
             ? by_blocks(cells, object, distance, rival)
             : drawn;
}

// Whatever hides part of an object also throws the whole-image fit far out. A frame that only just
// misses it, and still has few blocks that agree, is more likely a similar stranger.
Result Uncoverer::by_blocks(const std::int16_t* cells, int object, double distance, Result& rival) {
  matches_.clear();
  tables_->blocks.search(cells, object, block_scratch_, matches_);
  if (matches_.empty()) {
    return {};
  }
  const double credit = std::sqrt(std::clamp(distance, 1.0, 4.0));
  const auto described = [&](const Match& match) {
    const auto& [limit, scale, floor] = tables_->blocks.limits(match.pose.object);
    const double sigma = std::sqrt(scale * scale * match.surprise + floor * floor);
    return judged(*tables_, match.pose, sigma, sigma, std::sqrt(match.misfit / (credit * limit)),
                  Reason::unfamiliar, match.overshoot);
  };
  sort_by_score(matches_);
  Result result = described(matches_[0]);
  Match best = matches_[0];
  best.surprise = 1;
  if (const Match* other = rival_of(tables_->catalogue, best, matches_)) {
    contest(result, other->pose);
    rival = described(*other);
  }
  return result;
}

Result Uncoverer::by_drawings(const Pixels& frame, int object, Result& rival) {
  const Catalogue& catalogue = tables_->catalogue;
  burnt_ = glare_.mask(tables_->scene_of(frame, 0), widened(tables_->region));
  starts_.clear();
  const int end = object == kAnyObject ? static_cast<int>(catalogue.objects.size()) : object + 1;
  for (int index = std::max(object, 0); index < end; ++index) {
    if (catalogue.objects[index].drawing.present()) {
      glimpse(frame, index);
    }
  }
  std::sort(starts_.begin(), starts_.end(),
            [](const Start& a, const Start& b) { return a.cost < b.cost; });
  starts_.keep(kFollowed);
  follow_starts(frame);
  fine_.keep(std::remove_if(
                 fine_.begin(), fine_.end(),
                 [](const Fit& one) { return !(std::abs(one.placement.scale - 1) < kMostZoom); }) -
             fine_.begin());
  if (fine_.empty()) {
    return {};
  }
  const Verdict verdict = weigh(catalogue, fine_, kVisible);
  const auto described = [&](const Fit& one) {
    return describe(*tables_, one, verdict, stretch_of(catalogue.objects[one.pose.object], frame));
  };
  Result result = described(*verdict.best);
  if (verdict.rival != nullptr) {
    contest(result, verdict.rival->pose);
    rival = described(*verdict.rival);
  }
  return result;
}

} // namespace eigenpose::detail
