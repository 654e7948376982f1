// A query from end to end. The public C++ API and the Python binding both come through here.
#pragma once

#include "eigenpose/eigenpose.hpp"
#include "tables.hpp"

namespace eigenpose::detail {

// How far a frame's aspect ratio may be from the photos'. 4:3 is further from 1:1 or 16:9.
constexpr double kAspectTolerance = 1.25;

// All the memory that a query writes.
struct Scratch {
  explicit Scratch(const Tables& tables);

  Vectorizer vectorizer;
  Buffer<float> point, residuals, scores;
  Buffer<std::int16_t> fixed_point;
  Blocks::Scratch blocks;
  Matches matches;
};

enum class Search : std::uint8_t { shortlist, exhaustive, blocks };

// Vectorizes a frame, and returns false if it is blank. Throws ErrorCode::bad_frame.
bool look(const Tables& tables, const Pixels& pixels, Scratch& scratch);

// Fills scratch.matches, and for the whole-image searches scratch.point, from the vectorized frame.
void find_matches(const Tables& tables, Search search, int object, Scratch& scratch);

Result predict(const Tables& tables, const Pixels& pixels, int object, Scratch& scratch);

std::size_t candidates(const Tables& tables, const Pixels& pixels, Scratch& scratch,
                       Result* results, std::size_t capacity);

// Spreads frames over threads that live for this call only, so a fork finds none. If frames are
// bad, throws for the first of them, with its number, counted from `first_number`.
void predict_many(const Tables& tables, const Pixels* frames, std::size_t count,
                  std::size_t first_number, int threads, Scratch& scratch, Result* results);

} // namespace eigenpose::detail
