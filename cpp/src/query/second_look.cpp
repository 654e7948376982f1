#include "query/second_look.hpp"

#include "model/poses.hpp"
#include "query/judge.hpp"

namespace eigenpose::detail {
namespace {

constexpr std::size_t kMostRivals = 2, kMostSides = 2;
constexpr std::size_t kMostFits = 2 + kMostRivals + kMostSides; // with the best and its opposite

// A frame that is not clear-cut may have misled the first look, so more rivals are heard.
constexpr float kWiderMargin = 6;

// From this distance on, the first look may have missed the right angle altogether.
constexpr double kSpoiled = 0.55;

constexpr int kSteps = 4;
constexpr float kSettled = 0.4F; // the first look starts a fit so near that steps shrink fast
constexpr double kSharp = 1;    // degrees of sigma: a lone view that is known so well is not moved,
constexpr float kEnough = 0.5F; // if it fits within this share of the limit

// A fit ends after one step past this many times the limit, or the first fit's misfit and a little.
constexpr float kHopeless = 2.5F, kLittle = 0.01F;
constexpr float kOneStep = 0.15F; // about the most misfit that a step takes from a first fit

constexpr float kOverrules = 0.75F; // the distance within which a fit may overrule the first look
constexpr double kOffSigmas = 3, kOffDegrees = 3;
constexpr double kMostDisagreement = 2.2; // sigmas

// A drawing with a lower misfit shows the frame's very view, and so measures its angle.
constexpr float kExact = 0.015F;
constexpr float kPerfect = 0.01F; // and another side that fitted better would be a known rival
constexpr float kGood = 0.04F;    // past this misfit, a fit's sigma says nothing of its error

// Where the first look is this vague the drawing may be a guess, so its misfit rules nothing out.
constexpr double kVagueDegrees = 4;
constexpr float kVagueMisfit = 1.5F; // times the chosen match's

// From the drawing's centre to that of the outline at a pose, in the photos' pixels.
Point middle_of(const Catalogue& catalogue, const Pose& pose) {
  const Drawing& drawing = catalogue.objects[pose.object].drawing;
  const Sheet& sheet = catalogue.sheet(pose);
  const std::uint8_t* opacity = drawing.view(sheet.blend(sheet.views, pose.at).heaviest()) +
                                Index{Drawing::opacity} * drawing.stride();
  std::int64_t area = 0;
  std::array<std::int64_t, 2> moments{};
  for (int y = 0; y < drawing.rows; ++y) {
    int row = 0;
    int moment = 0;
    for (int x = 0; x < drawing.columns; ++x, ++opacity) {
      row += *opacity;
      moment += *opacity * (2 * x + 1 - drawing.columns);
    }
    area += row;
    moments[0] += moment;
    moments[1] += std::int64_t{row} * (2 * y + 1 - drawing.rows);
  }
  const double unit = drawing.cell / static_cast<double>(2 * area + 1);
  return {unit * static_cast<double>(moments[0]), unit * static_cast<double>(moments[1])};
}

} // namespace

SecondLook::SecondLook(const Tables& tables)
    : tables_(&tables), fitter_(*tables.kernels, tables.catalogue), heard_(kMostFits),
      sides_(Shortlist::kMostStarts), fits_(kMostFits), starts_(Shortlist::kMostStarts) {}

bool SecondLook::is_new(const Pose& pose) {
  return std::all_of(heard_.begin(), heard_.end(), [&](const Match& match) {
    return distinct(tables_->catalogue, match.pose, pose);
  });
}

// Returns the best rival that gets no hearing, if there is one.
const Match* SecondLook::hear_rivals(Matches& matches) {
  const float limit = matches[0].rival_limit() + kWiderMargin;
  for (const Match& match : matches) {
    if (match.score < limit && is_new(match.pose)) {
      if (heard_.size() > kMostRivals || !tables_->catalogue.objects[match.pose.object].outlined) {
        return &match;
      }
      heard_.add(match);
    }
  }
  return nullptr;
}

// The object's other poses that the first look likes best, however little that is.
void SecondLook::hear_other_sides() {
  const std::size_t most = heard_.size() + kMostSides;
  sides_.clear();
  Shortlist::Tiles tiles; // NOLINT(*-member-init): written next
  tables_->shortlist.open(y_, heard_[0].pose.object, nullptr, tiles);
  tables_->shortlist.propose(tiles, kNever / 4, starts_);
  settle_all(starts_, tables_->manifolds, y_, sides_);
  for (const Match& match : sides_) {
    if (heard_.size() < most && is_new(match.pose)) {
      heard_.add(match);
    }
  }
}

// The opposite side has much the same outline, and may stand where the first look sees nothing. So
// it is tried where the first fit stands, unless it has been heard.
void SecondLook::try_opposite() {
  const Catalogue& catalogue = tables_->catalogue;
  const Pose& first = fits_[0].pose;
  float overshoot = 0;
  Pose opposite = pose_at(catalogue, first.object, angle_of(catalogue, first) + 180, overshoot);
  opposite.at[1] = catalogue.sheet(opposite).axes[1].inside(first.at[1]);
  if (overshoot > 0 || !is_new(opposite)) {
    return;
  }
  Placement start = fits_[0].placement;
  if (catalogue.objects[first.object].drawing.spin != 0) {
    start.roll += static_cast<float>(180 * kRadiansPerDegree);
  } else {
    const Point from = middle_of(catalogue, opposite);
    const Point to = middle_of(catalogue, first);
    const auto [x, y] =
        moved({to[0] - from[0], to[1] - from[1]}, start.scale * std::cos(start.roll),
              start.scale * std::sin(start.roll));
    start.x += static_cast<float>(x);
    start.y += static_cast<float>(y);
  }
  Match match = tables_->manifolds.measure(opposite, y_, kNever / 2);
  match.rough = true;
  heard_.add(match);
  fit(match, start, false);
}

void SecondLook::fit(const Match& match, const Placement& start, bool may_stay) {
  const Object& object = tables_->catalogue.objects[match.pose.object];
  const float limit = object.calibration.detail;
  const bool first = fits_.empty();
  const float hopeless = kHopeless * (first ? limit : std::min(limit, fits_[0].misfit + kLittle));
  fits_.add(fitter_.fit(tables_->scene_of(*frame_, match.pose.object), object.drawing,
                        {match.pose, start},
                        {kSteps, 1, may_stay ? kEnough * limit : 0, hopeless, true,
                         first ? hopeless + kOneStep : 1, kSettled, !first}));
}

Verdict SecondLook::weighed() {
  const Verdict verdict = weigh(tables_->catalogue, fits_, 1);
  if (verdict.best == fits_.begin()) {
    return verdict;
  }
  const Match& chosen = heard_[verdict.best - fits_.begin()];
  const bool guess = verdict.best->misfit > kExact && chosen.misfit > heard_[0].misfit &&
                     describe(*tables_, chosen).reason == Reason::vague;
  if (verdict.distance <= kOverrules && !guess) {
    return verdict;
  }
  // A poor fit is no reason to prefer another answer, only to doubt this one. Nor is the fit of a
  // view that shows no angle: a plain side passes for any whose markings were drawn wrongly.
  fits_.keep(1);
  Verdict first = weigh(tables_->catalogue, fits_, 1);
  first.rival = verdict.best;
  return first;
}

// The manifold's pose is the better one, unless the drawing spins or is exact, or the fit has found
// that pose to be off, or is good and much sharper.
Result SecondLook::described(const Verdict& verdict) {
  const Fit& fit = *verdict.best;
  const Match& match = heard_[verdict.best - fits_.begin()];
  const Object& object = tables_->catalogue.objects[fit.pose.object];
  Result result = describe(*tables_, match);
  place(result, *tables_, tables_->manifolds.displacement(match.pose, y_), *frame_);
  if (result.status == Status::unknown) {
    return result;
  }
  if (verdict.refusal != Reason::none) {
    result.status = Status::unknown;
    result.reason = verdict.refusal;
    result.distance = verdict.distance;
    return result;
  }
  const double apart = degrees_apart(tables_->catalogue, fit.pose, match.pose);
  const bool off =
      apart > std::max(kOffSigmas * std::hypot(fit.sigma, result.sigma / 2), kOffDegrees) ||
      fit.overshoot > kOffDegrees;
  const bool exact = fit.sigma > 0 && fit.sigma < result.sigma && fit.misfit < kExact;
  const bool sharper = fit.sigma > 0 && 2 * fit.sigma < result.sigma && fit.misfit < kGood;
  const Result first = result;
  if (!tables_->circle && (object.drawing.spin != 0 || match.rough || off || exact || sharper)) {
    result = describe(*tables_, fit, verdict, stretch_of(object, *frame_));
    result.distance = std::max(result.distance, first.distance);
  }
  if (object.drawing.spin == 0 || tables_->circle) {
    // Between photos the drawing is as much a guess as the manifold, so the first sigma stays. The
    // two looks' disagreement is error too. An exact drawing halves that sigma at best.
    const double sigma = exact && !tables_->circle
                             ? first.sigma / 2
                             : std::clamp(apart, first.sigma, kMostDisagreement * first.sigma);
    widen(result, object, std::sqrt(std::max(sigma * sigma - result.sigma * result.sigma, 0.0)));
  }
  if (result.status == Status::ok && fit.misfit > object.calibration.sure) {
    result.status = Status::ambiguous;
    result.reason = Reason::outside;
  }
  return result;
}

const Match* SecondLook::rival_in(const Verdict& verdict, const Match* unheard, bool spoiled) {
  const Match& chosen = heard_[verdict.best - fits_.begin()];
  if (verdict.rival != nullptr) {
    return &heard_[verdict.rival - fits_.begin()];
  }
  if (unheard != nullptr && unheard->score < chosen.rival_limit()) {
    return unheard;
  }
  const bool exact = !spoiled && verdict.best->misfit < kExact;
  for (std::size_t i = 0; i < fits_.size() && !exact; ++i) {
    if (heard_[i].misfit < kVagueMisfit * chosen.misfit &&
        describe(*tables_, heard_[i]).sigma > kVagueDegrees &&
        distinct(tables_->catalogue, fits_[i].pose, verdict.best->pose)) {
      return &heard_[i];
    }
  }
  return nullptr;
}

Result SecondLook::check(const Pixels& frame, const std::int16_t* y, Matches& matches,
                         bool strained, Result& rival) {
  frame_ = &frame;
  y_ = y;
  heard_.clear();
  fits_.clear();
  const Match* const unheard = hear_rivals(matches);
  const Match& best = matches[0];
  const Object& object = tables_->catalogue.objects[best.pose.object];
  const Result first = describe(*tables_, best);
  const bool spoiled = strained || first.distance > kSpoiled;
  fit(best, placement_of(*tables_, best.pose, y),
      heard_.size() == 1 && !spoiled && object.drawing.spin == 0 && !best.rough &&
          first.sigma < kSharp);
  const bool doubted = spoiled && fits_[0].misfit > kPerfect &&
                       fits_[0].misfit <= object.calibration.detail && !tables_->circle;
  if (doubted) {
    hear_other_sides();
  }
  for (std::size_t i = 1; i < heard_.size(); ++i) {
    fit(heard_[i], placement_of(*tables_, heard_[i].pose, y), false);
  }
  if (doubted) {
    try_opposite();
  }
  const Verdict verdict = weighed();
  Result result = described(verdict);
  if (const Match* other = rival_in(verdict, unheard, spoiled)) {
    contest(result, other->pose);
    rival = describe(*tables_, *other);
    place(rival, *tables_, tables_->manifolds.displacement(other->pose, y), frame);
  }
  return result;
}

} // namespace eigenpose::detail
