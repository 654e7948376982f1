// What a search hands to the judge.
#pragma once

#include <algorithm>
#include <vector>

namespace eigenpose::detail {

// Real frames have heavier tails than a Gaussian, so this is far more than the odds alone need.
constexpr float kRivalMargin = 17;

// One explanation of a frame: a local minimum along one curve.
struct Match {
  int object;
  int curve;
  float position;  // along the curve, in knots
  float score;     // twice the negative log-likelihood; it ranks matches
  float misfit;    // what the object's limit applies to
  float surprise;  // the misfit over that of a typical frame; it widens sigma and doubt
  float spread;    // degrees: the standard error that the score's curvature gives
  float overshoot; // degrees by which the best angle lies past the end of an open curve

  // Another explanation that scores below this makes the match ambiguous.
  [[nodiscard]] float rival_limit() const {
    return score + kRivalMargin * std::max(surprise, 1.0F);
  }
};

// A list with the capacity that it was made with. Searches size it so that it cannot fill.
class Matches {
public:
  explicit Matches(std::size_t capacity) : items_(capacity) {}

  void clear() { count_ = 0; }
  Match& add() { return items_[count_++]; }
  [[nodiscard]] bool empty() const { return count_ == 0; }
  Match* begin() { return items_.data(); }
  Match* end() { return items_.data() + count_; }

private:
  std::vector<Match> items_;
  std::size_t count_ = 0;
};

} // namespace eigenpose::detail
