// A query from end to end. The public C++ API and the Python binding both come through here.
#pragma once

#include <algorithm>
#include <array>

#include "eigenpose/eigenpose.hpp"
#include "tables.hpp"

namespace eigenpose::detail {

// How far a frame's aspect ratio may be from the photos'. 4:3 is further from 1:1 or 16:9.
constexpr double kAspectTolerance = 1.25;

// A frame's unit vector in fixed point, and its projection.
struct Sight {
  const std::int16_t* cells;
  const float* point;
};

// All the memory that a query writes.
struct Scratch {
  explicit Scratch(const Tables& tables);

  Vectorizer vectorizer;
  Buffer<std::int16_t> cells; // of kGroup frames
  Buffer<float> points;       // of kGroup frames
  Buffer<std::int16_t> fixed_point;
  Buffer<float> residuals, scores;
  Blocks::Scratch blocks;
  Matches matches;
};

enum class Search : std::uint8_t { shortlist, exhaustive, blocks };

// Vectorizes a frame into `cells`, and returns false if it is blank. Throws ErrorCode::bad_frame.
bool look(const Tables& tables, const Pixels& pixels, Scratch& scratch, std::int16_t* cells);

// Projects the first frame in scratch.cells.
Sight project(const Tables& tables, Scratch& scratch);

// Fills scratch.matches.
void find_matches(const Tables& tables, Sight sight, Search search, int object, Scratch& scratch);

Result predict(const Tables& tables, const Pixels& pixels, int object, Scratch& scratch);

// As predict for kGroup frames, with the same results.
void predict_group(const Tables& tables, const Pixels* frames, const Ahead& ahead, Scratch& scratch,
                   Result* results);

// Answers frame(0) to frame(count - 1), in groups as far as they go.
template <class FrameAt>
void predict_each(const Tables& tables, const FrameAt& frame, std::size_t count, Scratch& scratch,
                  Result* results) {
  std::size_t done = 0;
  for (; done + kGroup <= count; done += kGroup) {
    std::array<Pixels, kGroup> group{};
    Ahead ahead{};
    for (std::size_t i = 0; i < kGroup; ++i) {
      group[i] = frame(done + i);
      ahead.frames[i] = frame(std::min(done + kGroup + i, count - 1)).data;
    }
    predict_group(tables, group.data(), ahead, scratch, results + done);
  }
  for (; done < count; ++done) {
    results[done] = predict(tables, frame(done), kAnyObject, scratch);
  }
}

std::size_t candidates(const Tables& tables, const Pixels& pixels, Scratch& scratch,
                       Result* results, std::size_t capacity);

// Spreads frames over threads that live for this call only, so a fork finds none. If frames are
// bad, throws for the first of them, with its number, counted from `first_number`.
void predict_many(const Tables& tables, const Pixels* frames, std::size_t count,
                  std::size_t first_number, int threads, Scratch& scratch, Result* results);

} // namespace eigenpose::detail
