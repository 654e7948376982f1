// Many frames on one thread, with the results that `predict` gives.
#pragma once

#include "query/query.hpp"

namespace eigenpose::detail {

class Batch {
public:
  static constexpr Index kMostWaiting = 1024; // frames

  explicit Batch(const Tables& tables) : tables_(&tables) {}

  void add(const Pixels& pixels, Result* result, Scratch& scratch) const {
    *result = predict(*tables_, pixels, kAnyObject, scratch);
  }
  void finish(Scratch& /*scratch*/) const {}

private:
  const Tables* tables_;
};

// All the memory that any query on one thread writes.
struct Memory {
  explicit Memory(const Tables& tables) : scratch(tables), batch(tables) {}

  Scratch scratch;
  Batch batch;
};

// The error of one frame, as that of its batch.
inline Error numbered(const Error& error, std::size_t frame) {
  return {error.code(), "frame " + std::to_string(frame) + ": " + error.what()};
}

} // namespace eigenpose::detail
