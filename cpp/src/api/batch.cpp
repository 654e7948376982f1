#include "api/batch.hpp"

#include <algorithm>
#include <new>
#include <numeric>
#include <string>

namespace eigenpose::detail {
namespace {

constexpr Index kProjectedAtOnce = 16; // frames, whose pixels would evict the eigenimages
constexpr Index kUsualStarts = 6;      // room for each frame; most have three
constexpr Index kMostBytes = 524'288;  // of the waiting frames' points and cells

Index capacity_for(const Tables& tables) {
  const Index bytes = 4 * Index{tables.projection.rows()} +
                      (tables.blocks.present() ? 2 * tables.view.padded_cells() : 0);
  return std::clamp(kMostBytes / bytes, kProjectedAtOnce, Batch::kMostWaiting);
}

} // namespace

Batch::Batch(const Tables& tables)
    : tables_(&tables), capacity_(capacity_for(tables)),
      cells_((tables.blocks.present() ? capacity_ : kProjectedAtOnce) * tables.view.padded_cells()),
      fixed_points_(capacity_ * tables.manifolds.size()),
      points_(capacity_ * tables.projection.rows() + Shortlist::kLocatorDims), waiting_(capacity_),
      starts_(capacity_ * kUsualStarts + most_starts(tables)), bucket_starts_(2 * capacity_ + 1),
      order_(capacity_) {}

// Only the search by blocks needs a frame's cells once it is projected.
std::int16_t* Batch::cells(Index frame) {
  return &cells_[(tables_->blocks.present() ? frame : frame % kProjectedAtOnce) *
                 tables_->view.padded_cells()];
}

float* Batch::point(Index frame) { return &points_[frame * tables_->projection.rows()]; }

std::int16_t* Batch::fixed_point(Index frame) {
  return &fixed_points_[frame * tables_->manifolds.size()];
}

void Batch::add(const Pixels& pixels, Result* result, Scratch& scratch) {
  if (!look(*tables_, pixels, scratch, cells(read_))) {
    *result = blank();
    return;
  }
  waiting_[read_].result = result;
  if (++read_ == capacity_) {
    finish(scratch);
  } else if (read_ % kProjectedAtOnce == 0) {
    project();
  }
}

void Batch::project() {
  for (; projected_ < read_; ++projected_) {
    tables_->projection.apply(cells(projected_), point(projected_));
  }
}

// Goes on as far as there is room for the starts, and returns where that was.
Index Batch::propose_from(Index begin, Scratch& scratch) {
  Index frame = begin;
  for (Index used = 0; frame < read_ && used <= capacity_ * kUsualStarts; ++frame) {
    Start* const first = &starts_[used];
    const int count =
        propose(*tables_, point(frame), kAnyObject, scratch, fixed_point(frame), first);
    const Curve& curve = tables_->catalogue.curves[first->curve];
    waiting_[frame].starts = {first, count};
    waiting_[frame].object = count > 0 ? curve.object : 0;
    waiting_[frame].knot = count > 0 ? curve.first + curve.interval_at(first->position) : 0;
    used += count;
  }
  return frame;
}

// A counting sort by knot, into order_.
void Batch::sort(Index begin, Index end) {
  const Index buckets = 2 * (end - begin);
  const double per_knot = static_cast<double>(buckets) / tables_->catalogue.knots;
  const auto bucket = [&](Index frame) {
    return static_cast<Index>(waiting_[frame].knot * per_knot);
  };
  std::fill_n(bucket_starts_.begin(), buckets + 1, 0);
  for (Index frame = begin; frame < end; ++frame) {
    ++bucket_starts_[bucket(frame) + 1];
  }
  std::partial_sum(bucket_starts_.begin(), bucket_starts_.begin() + buckets,
                   bucket_starts_.begin());
  for (Index frame = begin; frame < end; ++frame) {
    order_[bucket_starts_[bucket(frame)]++] = static_cast<std::uint16_t>(frame);
  }
}

// Turns come in an order that the CPU cannot foresee.
void Batch::fetch_after(Index turn, Index turns, ReadAhead& ahead) {
  const auto later = [&](Index by) { return order_[std::min(turn + by, turns - 1)]; };
  prefetch(&waiting_[later(4)]);
  prefetch(waiting_[later(2)].starts.first);
  prefetch(waiting_[later(2)].result);
  prefetch(fixed_point(later(2)));
  prefetch(fixed_point(later(2)), kCacheLine);
  // The first of the next frame's four knots that is not one of this frame's.
  const Waiting& next = waiting_[later(1)];
  const Object& object = tables_->catalogue.objects[next.object];
  const int knot = std::max({waiting_[later(0)].knot + 3, next.knot - 1, object.first_knot});
  if (turn + 1 < turns && knot < object.first_knot + object.knots) {
    tables_->manifolds.follow(next.object, knot, ahead);
  } else {
    ahead.end = 0;
  }
}

void Batch::finish(Scratch& scratch) {
  project();
  for (Index begin = 0, end = 0; begin < read_; begin = end) {
    end = propose_from(begin, scratch);
    sort(begin, end);
    for (Index turn = 0; turn < end - begin; ++turn) {
      fetch_after(turn, end - begin, scratch.ahead);
      const Index frame = order_[turn];
      const Sight sight = {cells(frame), fixed_point(frame), waiting_[frame].starts};
      // In place: a copy would wait for the stores of the fields to land.
      new (waiting_[frame].result) Result(answer(*tables_, sight, kAnyObject, scratch));
    }
  }
  read_ = projected_ = 0;
}

Error numbered(const Error& error, std::size_t frame) {
  return {error.code(), "frame " + std::to_string(frame) + ": " + error.what()};
}

} // namespace eigenpose::detail
