#include "query/track.hpp"

#include <algorithm>
#include <cmath>
#include <string>

namespace eigenpose::detail {
namespace {

// The weight that older measurements keep at each new one. Speed then has a tenth of the noise of a
// difference between two frames.
constexpr double kMemory = 0.75;
// A miss beyond this many standard errors is a change of speed, which the filter follows at once.
constexpr double kSwerveSigmas = 4;
// The filter lags while the speed changes, so a result trusts it as if its variance were this many
// times as large.
constexpr double kLagCaution = 9;
constexpr double kLeastSigma = 1e-3; // degrees; keeps the filter's divisions finite

// In periods: an angle further than this from the expected one is nearer to being a flip.
constexpr double kWidestMiss = 0.3;
// Degrees, beside what the object has travelled: how near an ambiguous angle must be to count.
constexpr double kSettlingMiss = 12;

// A gap loses the count when it is long both in seconds and in frames, however still the object
// was. Before the speed is known, a few frames do.
constexpr double kLongSeconds = 2;
constexpr double kLongFrames = 30;
constexpr double kLongFramesAtFirst = 4.5;
constexpr double kIntervalShare = 0.25; // of the newest one, in the usual interval between frames

// Dissent that loses the count: two wild angles in a row, or six flips, which near symmetry causes.
constexpr double kMostDissent = 6;
constexpr double kWildDissent = 3;
constexpr double kFlipDissent = 1;
constexpr double kAssent = 0.5;    // taken off by a frame that is believed
constexpr double kFlipMiss = 0.45; // periods

// Into [lowest, lowest + period).
double wrapped(double angle, double lowest, double period) {
  const double inside = angle - period * std::floor((angle - lowest) / period);
  return inside >= lowest && inside < lowest + period ? inside : lowest;
}

double nearest_zero(double angle, double period) { return wrapped(angle, -period / 2, period); }

} // namespace

double Motion::angle_after(double seconds) const {
  return std::isnan(speed_) ? angle_ : angle_ + speed_ * seconds;
}

double Motion::travel_in(double seconds) const {
  return std::isnan(speed_) ? 0 : (std::abs(speed_) + std::sqrt(speed_variance_)) * seconds;
}

double Motion::variance_after(double seconds) const {
  return (angle_variance_ + seconds * (2 * covariance_ + seconds * speed_variance_)) / kMemory;
}

double Motion::steadied(double seconds, double angle, double sigma) const {
  const double noise = sigma * sigma + kLeastSigma * kLeastSigma;
  const double miss = angle - angle_after(seconds);
  const double expected = variance_after(seconds);
  if (std::isnan(speed_) || miss * miss > kSwerveSigmas * kSwerveSigmas * (expected + noise)) {
    return angle;
  }
  return angle - miss * noise / (noise + kLagCaution * expected);
}

void Motion::measure(double seconds, double angle, double sigma) {
  const double noise = sigma * sigma + kLeastSigma * kLeastSigma;
  const double miss = angle - angle_after(seconds);
  const double expected = variance_after(seconds);
  const double unexplained = miss * miss - kSwerveSigmas * kSwerveSigmas * (expected + noise);
  if (std::isnan(speed_) && seconds > 0) {
    speed_ = miss / seconds;
    speed_variance_ = (angle_variance_ + noise) / (seconds * seconds);
    covariance_ = noise / seconds;
    angle_variance_ = noise;
    angle_ = angle;
    return;
  }
  // As if the speed had jumped just after the last measurement.
  const double jump = unexplained > 0 && seconds > 0 ? unexplained / (seconds * seconds) : 0;
  const double prior = expected + std::max(unexplained, 0.0);
  const double shared = (covariance_ + seconds * speed_variance_) / kMemory + seconds * jump;
  const double share = 1 / (prior + noise);
  angle_ = angle - noise * share * miss;
  speed_ += shared * share * miss;
  angle_variance_ = prior * share * noise;
  covariance_ = shared * share * noise;
  // Frames at one instant say nothing new of the speed, so they do not age it.
  const double aged = seconds > 0 ? speed_variance_ / kMemory : speed_variance_;
  speed_variance_ = std::max(aged + jump - shared * shared * share, 0.0);
}

Result Tracker::update(const Tables& tables, const Pixels& pixels, double seconds,
                       Scratch& scratch) {
  Tracker next = *this;
  const Result seen = predict(tables, pixels, next.advance(seconds), scratch);
  const Object& object = tables.catalogue.objects[std::max(seen.index, 0)];
  const Result result = next.follow(seen, scratch.rival, {object.lowest, object.period});
  *this = next;
  return result;
}

int Tracker::advance(double seconds) {
  if (!std::isfinite(seconds)) {
    throw Error(ErrorCode::bad_argument, "the frame's time is not a finite number of seconds");
  }
  if (seconds < now_) {
    throw Error(ErrorCode::bad_argument,
                "time runs backwards: this frame is at " + std::to_string(seconds) +
                    " seconds, and the one before was at " + std::to_string(now_));
  }
  const double step = seconds - now_;
  now_ = seconds;
  if (object_ != kAnyObject && gap_is_too_long()) {
    lose();
  }
  if (step > 0) {
    interval_ += (step - interval_) * (interval_ > 0 ? kIntervalShare : 1);
  }
  return object_;
}

Result Tracker::follow(const Result& seen, const Result& rival, const AngleRange& range) {
  if (object_ == kAnyObject) {
    return start(seen, range);
  }
  if (seen.status == Status::ambiguous && seen.reason != Reason::vague) {
    const bool rival_is_nearer =
        settles(rival) && !(settles(seen) && std::abs(miss_of(seen)) <= std::abs(miss_of(rival)));
    const Result& nearer = rival_is_nearer ? rival : seen;
    return settles(nearer) ? accept(nearer) : coast(seen);
  }
  if (seen.status != Status::ok) {
    return coast(seen);
  }
  const double miss = std::abs(miss_of(seen));
  if (miss <= kWidestMiss * range_.period) {
    return accept(seen);
  }
  // Without a speed, a jump is as likely an object that turns too fast.
  dissent_ += miss > kFlipMiss * range_.period ? kFlipDissent : kWildDissent;
  if (dissent_ < kMostDissent && !std::isnan(motion_.speed())) {
    return coast(seen);
  }
  lose();
  return start(seen, range);
}

// Past half a period unseen, one way round cannot be told from the other.
bool Tracker::gap_is_too_long() const {
  const double gap = now_ - measured_;
  if (std::isnan(motion_.speed())) {
    return interval_ > 0 && gap > kLongFramesAtFirst * interval_;
  }
  return motion_.travel_in(gap) > range_.period / 2 ||
         (gap > kLongSeconds && gap > kLongFrames * interval_);
}

double Tracker::miss_of(const Result& result) const {
  return nearest_zero(result.angle - motion_.angle_after(now_ - measured_), range_.period);
}

// The object may have turned back, and so be twice its travel from where it is expected.
bool Tracker::settles(const Result& result) const {
  const double reach = kSettlingMiss + 2 * motion_.travel_in(now_ - measured_);
  return result.index == object_ && result.status != Status::unknown && result.distance <= 1 &&
         std::abs(miss_of(result)) <= std::min(reach, kWidestMiss * range_.period);
}

void Tracker::lose() {
  object_ = kAnyObject;
  counting_ = false;
}

Result Tracker::start(Result seen, const AngleRange& range) {
  if (seen.status == Status::ok) {
    object_ = seen.index;
    range_ = range;
    seen.turned = nearest_zero(seen.angle, range.period);
    motion_ = Motion(seen.turned, seen.sigma);
    measured_ = now_;
    dissent_ = 0;
  }
  if (!counting_) {
    seen.status = seen.status == Status::ok ? Status::ambiguous : seen.status;
    seen.reason = Reason::lost;
    seen.turned = Result::kUnmeasured;
  }
  return seen;
}

Result Tracker::accept(Result seen) {
  const double gap = now_ - measured_;
  const double measured = motion_.angle_after(gap) + miss_of(seen);
  const double turned = motion_.steadied(gap, measured, seen.sigma);
  motion_.measure(gap, measured, seen.sigma);
  seen.angle = wrapped(turned, range_.lowest, range_.period);
  measured_ = now_;
  dissent_ = std::max(dissent_ - kAssent, 0.0);
  seen.status = Status::ok;
  seen.reason = Reason::none;
  seen.turned = counting_ ? turned : Result::kUnmeasured;
  seen.speed = motion_.speed();
  return seen;
}

Result Tracker::coast(const Result& seen) const {
  const double gap = now_ - measured_;
  const double turned = motion_.angle_after(gap);
  Result result = {object_,
                   Status::ambiguous,
                   wrapped(turned, range_.lowest, range_.period),
                   std::sqrt(motion_.variance_after(gap)),
                   seen.distance,
                   Reason::coasting};
  result.turned = counting_ ? turned : Result::kUnmeasured;
  result.speed = motion_.speed();
  return result;
}

} // namespace eigenpose::detail
