// What the tracker makes of a series of answers.
#include <cmath>
#include <random>

#include "check.hpp"
#include "query/track.hpp"

using namespace eigenpose;

namespace {

// A camera at 30 frames a second, on an object that turns by `step` degrees a frame.
struct Scene {
  explicit Scene(double first_step, detail::AngleRange given = {0, 360})
      : range(given), step(first_step) {}

  Result sight(double offset = 0, Status status = Status::ok) {
    const double angle = truth + step + offset + std::normal_distribution(0.0, 0.3)(random);
    return {0, status, angle - range.period * std::floor((angle - range.lowest) / range.period),
            0.3, 0.5};
  }
  Result show(const Result& seen, const Result& rival = {}) {
    truth += step;
    tracker.advance(seconds += 1.0 / 30);
    return tracker.follow(seen, rival, range);
  }
  Result clear(int frames = 1) {
    Result result;
    while (frames-- > 0) {
      result = show(sight());
    }
    return result;
  }
  [[nodiscard]] bool counts(const Result& result, Reason reason = Reason::none) const {
    return result.reason == reason && (result.status == Status::ok) == (reason == Reason::none) &&
           std::abs(result.turned - truth) < 3 && result.angle >= range.lowest &&
           result.angle < range.lowest + range.period &&
           std::abs(std::remainder(result.angle - truth, range.period)) < 3;
  }

  detail::Tracker tracker;
  detail::AngleRange range;
  double step, truth = 0, seconds = 1.7e9;
  std::mt19937 random{1}; // NOLINT(bugprone-random-generator-seed): it must repeat
};

void check_counting() {
  for (const detail::AngleRange range :
       {detail::AngleRange{0, 360}, {-135, 360}, {0, 180}, {0, 30}}) {
    about("a period of " + std::to_string(range.period));
    Scene scene(3, range);
    for (int frame = 0; frame < 900; ++frame) {
      scene.step = frame < 300 ? 3 : -3;
      const bool hidden = frame % 9 == 7;
      const Result result = scene.show(hidden ? Result{} : scene.sight());
      CHECK(scene.counts(result, hidden ? Reason::coasting : Reason::none));
      CHECK(frame % 300 < 6 || std::abs(result.speed - 30 * scene.step) < 12);
    }
  }
}

void check_doubts() {
  about("flips and ambiguous frames");
  Scene scene(5);
  CHECK(std::isnan(scene.show(scene.sight(180, Status::ambiguous)).turned));
  scene.clear(10);
  for (int frame = 0; frame < 3; ++frame) {
    CHECK(scene.counts(scene.show(scene.sight(180)), Reason::coasting));
  }
  const auto doubted = [&](double offset) { return scene.sight(offset, Status::ambiguous); };
  CHECK(scene.counts(scene.show(doubted(180), doubted(0))));
  CHECK(scene.counts(scene.show(doubted(0), doubted(180))));
  CHECK(scene.counts(scene.show(doubted(15), doubted(0))));
  CHECK(scene.counts(scene.show(doubted(60)), Reason::coasting));
  Result vague = doubted(0);
  vague.reason = Reason::vague;
  CHECK(scene.counts(scene.show(vague), Reason::coasting));
  CHECK(scene.counts(scene.clear()));

  scene.truth += 180;
  CHECK(std::isnan(scene.clear(6).turned));
}

void check_losses() {
  for (const double step : {0.0, 5.0}) {
    about("a long gap");
    Scene scene(step);
    scene.clear(10);
    scene.seconds += step == 0 ? 3 : 1.5;
    CHECK(scene.clear().reason == Reason::lost);
    const Result later = scene.clear(10);
    CHECK(later.status == Status::ok && std::isnan(later.turned));
    CHECK_NEAR(later.speed, 30 * step, 10);
  }
  for (int fives = 2; fives < 50; ++fives) {
    const double step = 5.0 * fives;
    about("steps of " + std::to_string(step));
    Scene steady(step);
    Scene rising(0);
    for (int frame = 0; frame < 100; ++frame) {
      rising.step = step * frame / 99;
      const Result result = rising.clear();
      CHECK(rising.counts(result) || (rising.step > 170 && std::isnan(result.turned)));
    }
    const Result result = steady.clear(20);
    CHECK(step <= 105 ? steady.counts(result) : result.reason == Reason::lost);
  }
}

} // namespace

void run() {
  check_counting();
  check_doubts();
  check_losses();
}
