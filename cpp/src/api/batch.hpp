// Many frames on one thread, with the results that `predict` gives.
//
// A lone query mostly waits for memory, since each step pushes the others' tables out of the cache.
// A batch takes many frames through one step before the next, and searches in the order of the
// knots, so that frames share what has been fetched.
#pragma once

#include "query/query.hpp"

namespace eigenpose::detail {

class Batch {
public:
  static constexpr Index kMostWaiting = 1024; // frames

  explicit Batch(const Tables& tables);

  // Reads a frame, whose result is written by the end of finish(). A bad frame throws
  // ErrorCode::bad_frame, and changes nothing.
  void add(const Pixels& pixels, Result* result, Scratch& scratch);
  void finish(Scratch& scratch);

private:
  struct Waiting {
    Result* result;
    Starts starts;
    int object, knot; // of the first start; the knot begins its interval
  };

  [[nodiscard]] std::int16_t* cells(Index frame);
  [[nodiscard]] float* point(Index frame);
  [[nodiscard]] std::int16_t* fixed_point(Index frame);
  void project();
  Index propose_from(Index begin, Scratch& scratch);
  void sort(Index begin, Index end);
  void fetch_after(Index turn, Index turns, ReadAhead& ahead);

  const Tables* tables_;
  Index capacity_;
  Index read_ = 0, projected_ = 0; // frames
  Buffer<std::int16_t> cells_, fixed_points_;
  Buffer<float> points_;
  std::vector<Waiting> waiting_;
  std::vector<Start> starts_;
  std::vector<std::uint16_t> bucket_starts_, order_;
};

// All the memory that any query on one thread writes.
struct Memory {
  explicit Memory(const Tables& tables) : scratch(tables), batch(tables) {}

  Scratch scratch;
  Batch batch;
};

// The error of one frame, as that of its batch.
Error numbered(const Error& error, std::size_t frame);

} // namespace eigenpose::detail
