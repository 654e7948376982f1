#include "query/queue.hpp"

#include <algorithm>
#include <utility>

namespace eigenpose::detail {
namespace {

constexpr std::size_t kMostFrames = 1024, kMostFloats = 32 * kMostFrames;

// A second look would read a larger frame from memory again, which costs more than waiting saves.
constexpr Index kMostPixels = Index{256} * 256;

} // namespace

Queue::Queue(const Query& query, bool alone)
    : entries_(alone ? 1 : std::min(kMostFloats / query.objects.size(), kMostFrames)),
      points_(entries_.size() * query.y.size()), objects_(entries_.size() * query.objects.size()) {}

void Queue::clear() {
  lasts_.fill(-1);
  count_ = line_ = 0;
  full_ = false;
}

void Queue::push(std::size_t number, const Pixels& pixels, const Query& query, int object) {
  std::copy(query.y.begin(), query.y.end(), &points_[count_ * query.y.size()]);
  std::copy(query.objects.begin(), query.objects.end(), &objects_[count_ * query.objects.size()]);
  entries_[count_] = {number, pixels, std::exchange(lasts_[object % kLines], count_)};
  full_ = ++count_ == Index(entries_.size()) || Index{pixels.width} * pixels.height > kMostPixels;
}

const Queue::Entry* Queue::pop(Query& query) {
  while (line_ < kLines && lasts_[line_] < 0) {
    ++line_;
  }
  if (line_ == kLines) {
    return nullptr;
  }
  const Index at = lasts_[line_];
  const Index next = lasts_[line_] = entries_[at].before;
  const auto take = [&](const auto& from, auto& to) {
    const auto size = Index(to.size());
    prefetch_all(from.data(), next * size, (next + 1) * size);
    std::copy_n(&from[at * size], size, to.begin());
  };
  prefetch_all(entries_.data(), next, next + 2);
  take(points_, query.y);
  take(objects_, query.objects);
  return &entries_[at];
}

} // namespace eigenpose::detail
