// What a search hands to the judge.
#pragma once

#include <algorithm>
#include <vector>

#include "model/grid.hpp"

namespace eigenpose::detail {

// The score of what is not there, or has been dealt with.
constexpr float kNever = 3e38F;

// Real frames have heavier tails than a Gaussian, so this is far more than the odds alone need.
constexpr float kRivalMargin = 17;

// One explanation of a frame: a pose at which its point lies square to the manifold.
struct Match {
  Pose pose;
  float overshoot;    // degrees by which the pose would lie past the end of an open axis
  float score;        // twice the negative log-likelihood; it ranks matches
  float misfit;       // the squared Mahalanobis distance
  float surprise;     // the misfit over that of a typical frame; it widens sigma and doubt
  bool rough = false; // the estimators were thrown off, so the pose comes from the score alone

  // Another explanation that scores below this is a rival.
  [[nodiscard]] float rival_limit() const {
    return score + kRivalMargin * std::max(surprise, 1.0F);
  }
};

// A list with the capacity that it was made with. Its users size it so that it cannot fill.
template <class Item> class List {
public:
  explicit List(std::size_t capacity) : items_(capacity) {}

  void clear() { count_ = 0; }
  void add(const Item& item) { items_[count_++] = item; }
  void resize(std::size_t count) { count_ = count; }
  void keep(std::size_t most) { count_ = std::min(count_, most); }
  [[nodiscard]] std::size_t size() const { return count_; }
  [[nodiscard]] bool empty() const { return count_ == 0; }
  [[nodiscard]] bool full() const { return count_ == items_.size(); }
  Item& operator[](std::size_t index) { return items_[index]; }
  Item* begin() { return items_.data(); }
  Item* end() { return items_.data() + count_; }

private:
  std::vector<Item> items_;
  std::size_t count_ = 0;
};

using Matches = List<Match>;

inline void sort_by_score(Matches& matches) {
  if (matches.size() > 1) {
    std::sort(matches.begin(), matches.end(),
              [](const Match& a, const Match& b) { return a.score < b.score; });
  }
}

} // namespace eigenpose::detail
