// A query from end to end. The public C++ API and the Python binding both come through here.
#pragma once

#include "eigenpose/eigenpose.hpp"
#include "model/tables.hpp"

namespace eigenpose::detail {

// How far a frame's aspect ratio may be from the photos'. 4:3 is further from 1:1 or 16:9.
constexpr double kAspectTolerance = 1.25;

// What a search needs of a frame: its unit vector and its point in fixed point, and its starts.
struct Sight {
  const std::int16_t* cells;
  const std::int16_t* point;
  Starts starts;
};

// The memory that one query writes.
struct Scratch {
  explicit Scratch(const Tables& tables);

  Vectorizer vectorizer;
  Buffer<std::int16_t> cells, fixed_point;
  Buffer<float> point, residuals, scores;
  std::vector<Start> starts;
  Blocks::Scratch blocks;
  Matches matches;
  Result rival;      // the runner-up explanation after predict; its index is -1 if there is none
  ReadAhead ahead{}; // idle, except in a batch
};

enum class Search : std::uint8_t { shortlist, exhaustive, blocks };

Result predict(const Tables& tables, const Pixels& pixels, int object, Scratch& scratch);

std::size_t candidates(const Tables& tables, const Pixels& pixels, Scratch& scratch,
                       Result* results, std::size_t capacity);

// The steps of those follow, for batches and for training.

// Vectorizes a frame into `cells`, and returns false if it is blank. Throws ErrorCode::bad_frame.
bool look(const Tables& tables, const Pixels& pixels, Scratch& scratch, std::int16_t* cells);

// The result for a blank frame.
Result blank();

// Writes `fixed_point` and the starts for a projected frame, and returns how many starts.
int propose(const Tables& tables, const float* point, int object, Scratch& scratch,
            std::int16_t* fixed_point, Start* starts);
int most_starts(const Tables& tables);

// Projects scratch.cells into scratch.point, and proposes starts.
Sight sight_of(const Tables& tables, int object, Scratch& scratch);

// Fills scratch.matches.
void find_matches(const Tables& tables, const Sight& sight, Search search, int object,
                  Scratch& scratch);

Result answer(const Tables& tables, const Sight& sight, int object, Scratch& scratch);

} // namespace eigenpose::detail
