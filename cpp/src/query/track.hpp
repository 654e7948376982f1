// Following one turning object from frame to frame, and counting its turns.
#pragma once

#include "query/query.hpp"

namespace eigenpose::detail {

// An angle and its speed: a Kalman filter whose memory fades by measurements and not by seconds,
// so that it suits any frame rate.
class Motion {
public:
  Motion() = default;
  Motion(double angle, double sigma) : angle_(angle), angle_variance_(sigma * sigma) {}

  // Degrees a second; NaN until two measurements at different times.
  [[nodiscard]] double speed() const { return speed_; }

  // These take the seconds since the last measurement.
  [[nodiscard]] double angle_after(double seconds) const;
  [[nodiscard]] double travel_in(double seconds) const; // degrees, at most, if it keeps its pace
  [[nodiscard]] double variance_after(double seconds) const;
  // A measured angle, drawn towards the expected one as far as it is the less certain of the two.
  [[nodiscard]] double steadied(double seconds, double angle, double sigma) const;

  void measure(double seconds, double angle, double sigma);

private:
  double angle_ = 0, speed_ = Result::kUnmeasured;
  double angle_variance_ = 0, covariance_ = 0, speed_variance_ = 0;
};

// The angles that an object reports: from `lowest`, for one period.
struct AngleRange {
  double lowest, period;
};

// A plain value. It follows the first object that a frame shows with status ok.
class Tracker {
public:
  // Throws for a bad frame or time, and is then as it was.
  Result update(const Tables& tables, const Pixels& pixels, double seconds, Scratch& scratch);

  // The steps of update. `advance` returns the object to ask about, or kAnyObject. `follow` takes
  // the answer, its runner-up, and the range of the answer's object if it has one.
  int advance(double seconds);
  Result follow(const Result& seen, const Result& rival, const AngleRange& range);

private:
  [[nodiscard]] bool gap_is_too_long() const;
  [[nodiscard]] double miss_of(const Result& result) const;
  [[nodiscard]] bool settles(const Result& result) const;
  void lose();
  Result start(Result seen, const AngleRange& range);
  Result accept(Result seen);
  [[nodiscard]] Result coast(const Result& seen) const;

  int object_ = kAnyObject;
  AngleRange range_{};
  Motion motion_;
  double now_ = Result::kUnmeasured; // seconds, as are the next two
  double measured_ = 0;              // when the last frame was believed
  double interval_ = 0;              // between frames, lately
  double dissent_ = 0;               // of recent frames that were refused
  bool counting_ = true;             // once false, it stays so
};

} // namespace eigenpose::detail
