// A query from end to end. The public C++ API and the Python binding both come through here.
#pragma once

#include <optional>

#include "eigenpose/eigenpose.hpp"
#include "memory/hot.hpp"
#include "query/hidden.hpp"
#include "query/queue.hpp"
#include "query/second_look.hpp"

namespace eigenpose::detail {

// How far a frame's aspect ratio may be from the photos'. 4:3 is further from 1:1 or 16:9.
constexpr double kAspectTolerance = 1.25;

// The memory that one query writes.
struct Scratch {
  explicit Scratch(const Tables& tables);

  HotMemory hot;
  Vectorizer vectorizer;
  Buffer<std::int16_t> cells;
  Buffer<float> point;
  Query query;
  Starts starts;
  Matches matches;
  SecondLook second_look;
  std::optional<Uncoverer> uncoverer; // with occlusion
  Queue queue;                        // for batches
  Result rival; // after predict: what made its answer ambiguous, or an index of -1
};

Result predict(const Tables& tables, const Pixels& pixels, int object, Scratch& scratch);

std::size_t candidates(const Tables& tables, const Pixels& pixels, Scratch& scratch,
                       Result* results, std::size_t capacity);

// The steps of those follow, for batches and for training.

// Vectorizes a frame into `cells`, and returns false if it is blank. Throws ErrorCode::bad_frame.
bool look(const Tables& tables, const Pixels& pixels, Scratch& scratch, std::int16_t* cells);

// From scratch.point to scratch.query.
void prepare(const Tables& tables, int object, Scratch& scratch);

// From a frame to both. Returns false if it is blank, and throws as `look` does.
bool project(const Tables& tables, const Pixels& pixels, int object, Scratch& scratch);

// The result for a blank frame.
Result blank();

// The object whose tables a search will start with.
int likeliest(const Tables& tables, const Query& query);

// From scratch.query to its frame's result. With occlusion, that must be the last one projected.
Result conclude(const Tables& tables, const Pixels& pixels, int object, Scratch& scratch);

enum class Search : std::uint8_t { shortlist, exhaustive };

// From scratch.query to scratch.matches, best first.
void find_matches(const Tables& tables, Search search, int object, Scratch& scratch);

} // namespace eigenpose::detail
