#include "query/second_look.hpp"

#include "model/poses.hpp"
#include "query/judge.hpp"

namespace eigenpose::detail {
namespace {

constexpr int kMostFits = 3;
constexpr int kSteps = 4;
constexpr float kEnough = 0.5F; // of the limit: a lone view that fits this well is not moved

constexpr float kHopeless = 2.5F; // of the limit, after one step
constexpr double kOffSigmas = 3;

// A frame that is not clear-cut may have misled the first look, so more rivals are heard.
constexpr float kWiderMargin = 12;

// Of a partly hidden object.
constexpr float kVisible = 0.5F;
constexpr double kLeastScale = 0.93, kMostScale = 1.07;
constexpr float kFurthest = 0.16F; // from where it was learned, as a share of the region
constexpr int kGuesses = 6;        // for each window
constexpr int kFollowed = 16;

} // namespace

SecondLook::SecondLook(const Tables& tables)
    : tables_(&tables), fitter_(*tables.kernels, tables.catalogue), fits_(kMostFits) {
  if (tables.occlusion) {
    const auto& [width, height] = tables.catalogue.objects[0].photo;
    const Window& region = tables.region;
    // A level has a few times the window's pixels each way, however large the photos are.
    Scan scan(*tables.kernels, tables.catalogue, tables.templates(),
              width * (region.right - region.left), height * (region.bottom - region.top),
              {kLeastScale, kMostScale, kAnyObject, height});
    const std::size_t leads = scan.most_leads(kGuesses);
    hidden_.emplace(Hidden{std::move(scan),
                           Pursuit(*tables.kernels, tables.catalogue, tables.templates()),
                           Leads(leads)});
  }
}

Scene SecondLook::scene_of(const Pixels& frame, int object) const {
  const auto& [width, height] = tables_->catalogue.objects[object].photo;
  return {frame, {0, 0, width, height}, tables_->masked ? &tables_->mask : nullptr};
}

Result SecondLook::check(const Pixels& frame, const std::int16_t* y, const Match& best,
                         Matches& matches, Result& rival) {
  const Catalogue& catalogue = tables_->catalogue;
  std::array<const Match*, kMostFits> heard = {&best};
  std::size_t count = 1;
  const Match* unheard = nullptr;
  for (const Match& match : matches) { // they are sorted
    if (match.score < best.rival_limit() + kWiderMargin &&
        std::all_of(
            heard.begin(), heard.begin() + count,
            [&](const Match* other) { return distinct(catalogue, match.pose, other->pose); })) {
      if (count == kMostFits || !catalogue.objects[match.pose.object].outlined) {
        unheard = &match;
        break;
      }
      heard[count++] = &match;
    }
  }
  fits_.clear();
  for (std::size_t i = 0; i < count; ++i) {
    const Pose& pose = heard[i]->pose;
    const Object& object = catalogue.objects[pose.object];
    const bool checks_only = count == 1 && object.drawing.spin == 0 && !best.rough;
    fits_.add(fitter_.fit(scene_of(frame, pose.object), object.drawing,
                          {pose, placement_of(*tables_, pose, y)},
                          {kSteps, 1, checks_only ? kEnough * object.calibration.detail : 0,
                           kHopeless * object.calibration.detail, true}));
  }
  const Verdict verdict = weigh(catalogue, fits_, 1);
  const Fit& fit = *verdict.best;
  const Match& match = *heard[verdict.best - fits_.begin()];
  const Object& object = catalogue.objects[fit.pose.object];

  Result result = describe(*tables_, match);
  place(result, *tables_, match.pose, y, frame);
  if (result.status == Status::unknown) {
    return result;
  }
  // The manifold's pose is the better one, unless a spinning drawing measures it directly, or the
  // fit has found that it is off.
  const bool off = degrees_apart(catalogue, fit.pose, match.pose) >
                   kOffSigmas * std::hypot(fit.sigma, result.sigma / 2);
  if (!tables_->circle && verdict.refusal == Reason::none &&
      (object.drawing.spin != 0 || match.rough || off)) {
    const double distance = result.distance;
    result = describe(*tables_, fit, verdict, stretch_of(object, frame));
    result.distance = std::max(result.distance, distance);
  } else if (verdict.refusal != Reason::none) {
    result.status = Status::unknown;
    result.reason = verdict.refusal;
    result.distance = verdict.distance;
  }
  const Match* other = verdict.rival != nullptr ? heard[verdict.rival - fits_.begin()] : nullptr;
  if (other == nullptr && unheard != nullptr && unheard->score < match.rival_limit()) {
    other = unheard;
  }
  if (other != nullptr) {
    contest(result, other->pose);
    rival = describe(*tables_, *other);
    place(rival, *tables_, other->pose, y, frame);
  }
  return result;
}

Result SecondLook::uncover(const Pixels& frame, int object, Result& rival) {
  if (!hidden_) {
    return {};
  }
  auto& [scan, pursuit, leads] = *hidden_;
  const Catalogue& catalogue = tables_->catalogue;
  const Scene scene = scene_of(frame, 0);
  const Window& share = tables_->region;
  const Window region = {share.left * scene.extent.right, share.top * scene.extent.bottom,
                         share.right * scene.extent.right, share.bottom * scene.extent.bottom};
  const auto in_place = [&](const Fit& fit) {
    const Object& own = catalogue.objects[fit.pose.object];
    return std::abs(fit.placement.x / scene.extent.right - own.drawing.x / own.photo[0]) <
               kFurthest * (share.right - share.left) &&
           std::abs(fit.placement.y / scene.extent.bottom - own.drawing.y / own.photo[1]) <
               kFurthest * (share.bottom - share.top);
  };
  const Quarry quarry = {kLeastScale, kMostScale, object, scene.extent.bottom};
  scan.run(scene, region, quarry, kGuesses, leads);
  pursuit.begin(scene, scan, quarry, kVisible);
  int followed = 0;
  for (const Lead& lead : leads) {
    if (followed < kFollowed && in_place(lead.start)) {
      pursuit.follow(lead);
      ++followed;
    }
  }
  const Verdict verdict = pursuit.conclude(scan);
  if (verdict.best == nullptr || !in_place(*verdict.best)) {
    return {};
  }
  const std::array<double, 2> stretch = stretch_of(catalogue.objects[0], frame);
  Result result = describe(*tables_, *verdict.best, verdict, stretch);
  result.scale /= quarry.unit(catalogue.objects[result.index]);
  if (verdict.rival != nullptr) {
    contest(result, verdict.rival->pose);
    rival = describe(*tables_, *verdict.rival, verdict, stretch);
  }
  return result;
}

} // namespace eigenpose::detail
