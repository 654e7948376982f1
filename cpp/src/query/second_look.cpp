#include "query/second_look.hpp"

#include "model/poses.hpp"
#include "query/judge.hpp"

namespace eigenpose::detail {
namespace {

constexpr int kMostFits = 3;
constexpr int kSteps = 4, kComparingSteps = 2;
constexpr float kEnough = 0.5F; // of the limit: a lone view that fits this well is not moved

constexpr float kHopeless = 2.5F;   // of the limit, after one step
constexpr float kOverrules = 0.75F; // the distance within which a fit may overrule the first look
constexpr double kOffSigmas = 3, kOffDegrees = 3;

// A frame that is not clear-cut may have misled the first look, so more rivals are heard.
constexpr float kWiderMargin = 12;

// From this distance on, the first look may have missed the right angle altogether.
constexpr double kSpoiled = 0.55;
constexpr float kAsGood = 1.4F; // times the misfit, within which another angle is then a rival

// In a gap between photos the drawing is a guess, so its misfit rules nothing out.
constexpr float kGapDegrees = 2; // of error at a knot
constexpr float kGapMisfit = 1.5F;

} // namespace

SecondLook::SecondLook(const Tables& tables)
    : tables_(&tables), fitter_(*tables.kernels, tables.catalogue), fits_(kMostFits) {}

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
  std::array<Pose, 2> missed{};
  int missed_count = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const Pose& pose = heard[i]->pose;
    const Object& object = catalogue.objects[pose.object];
    const bool checks_only = count == 1 && object.drawing.spin == 0 && !best.rough;
    fits_.add(fitter_.fit(tables_->scene_of(frame, pose.object), object.drawing,
                          {pose, placement_of(*tables_, pose, y)},
                          {count > 1 && object.drawing.spin == 0 ? kComparingSteps : kSteps, 1,
                           checks_only ? kEnough * object.calibration.detail : 0,
                           kHopeless * object.calibration.detail, true}));
    if (i == 0 && fits_[0].misfit <= object.calibration.detail &&
        best.misfit > kSpoiled * kSpoiled * object.calibration.limit) {
      missed_count = fitter_.sweep(missed);
    }
  }
  Verdict verdict = weigh(catalogue, fits_, 1);
  if (verdict.distance > kOverrules && verdict.best != fits_.begin()) {
    // A poor fit is no reason to prefer another answer, only to doubt this one.
    const Fit* const other = verdict.best;
    fits_.keep(1);
    verdict = weigh(catalogue, fits_, 1);
    verdict.rival = other;
  }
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
  const double apart = degrees_apart(catalogue, fit.pose, match.pose);
  const bool off =
      apart > std::max(kOffSigmas * std::hypot(fit.sigma, result.sigma / 2), kOffDegrees) ||
      fit.overshoot > kOffDegrees;
  if (!tables_->circle && verdict.refusal == Reason::none &&
      (object.drawing.spin != 0 || match.rough || off)) {
    const double distance = result.distance;
    result = describe(*tables_, fit, verdict, stretch_of(object, frame));
    result.distance = std::max(result.distance, distance);
  } else if (verdict.refusal != Reason::none) {
    result.status = Status::unknown;
    result.reason = verdict.refusal;
    result.distance = verdict.distance;
  } else { // what sigma does not explain of the two looks' disagreement is error too
    const double excess = std::sqrt(std::max(apart * apart - result.sigma * result.sigma, 0.0));
    widen(result, object, std::min(excess, 2 * result.sigma));
  }
  const Match* other = verdict.rival != nullptr ? heard[verdict.rival - fits_.begin()] : nullptr;
  if (other == nullptr && unheard != nullptr && unheard->score < match.rival_limit()) {
    other = unheard;
  }
  for (std::size_t i = 0; other == nullptr && i < fits_.size(); ++i) {
    if (heard[i] != &match && heard[i]->misfit < kGapMisfit * match.misfit &&
        tables_->manifolds.errors(heard[i]->pose).floor > kGapDegrees &&
        distinct(catalogue, fits_[i].pose, fit.pose)) {
      other = heard[i];
    }
  }
  if (other != nullptr) {
    contest(result, other->pose);
    rival = describe(*tables_, *other);
    place(rival, *tables_, other->pose, y, frame);
  }
  for (int i = 0; i < missed_count && result.status == Status::ok; ++i) {
    const Object& swept = catalogue.objects[missed[i].object];
    const Fit late = fitter_.fit(tables_->scene_of(frame, missed[i].object), swept.drawing,
                                 {missed[i], fits_[0].placement},
                                 {kSteps, 1, 0, kHopeless * swept.calibration.detail, true});
    if (late.misfit < kAsGood * fit.misfit && distinct(catalogue, late.pose, fit.pose)) {
      contest(result, late.pose);
      rival = describe(*tables_, late, verdict, stretch_of(swept, frame));
    }
  }
  return result;
}

} // namespace eigenpose::detail
