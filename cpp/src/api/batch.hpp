// The one loop over many frames.
#pragma once

#include <optional>
#include <string>

#include "query/query.hpp"

namespace eigenpose::detail {

struct Failure {
  std::size_t frame;
  Error error;

  // As the error of a batch, whose frames count from `first`.
  [[nodiscard]] Error numbered(std::size_t first = 0) const {
    return {error.code(), "frame " + std::to_string(first + frame) + ": " + error.what()};
  }
};

// Calls write(number, result) for the frames from `frame` up to `end` or to a bad one, in any
// order. read(number) gives a frame's pixels, and may throw.
template <class Read, class Write>
std::optional<Failure> predict_each(const Tables& tables, Scratch& scratch, std::size_t frame,
                                    std::size_t end, Read read, Write write) {
  Queue& queue = scratch.queue;
  std::optional<Failure> failure;
  while (frame < end && !failure) {
    queue.clear();
    try {
      for (; frame < end && !queue.full(); ++frame) {
        const Pixels pixels = read(frame);
        if (project(tables, pixels, kAnyObject, scratch)) {
          queue.push(frame, pixels, scratch.query, likeliest(tables, scratch.query));
        } else {
          write(frame, blank());
        }
      }
    } catch (const Error& error) {
      failure = {frame, error};
    }
    while (const Queue::Entry* entry = queue.pop(scratch.query)) {
      write(entry->number, conclude(tables, entry->pixels, kAnyObject, scratch));
    }
  }
  return failure;
}

// Throws ErrorCode::bad_frame. `next` is the following frame's data, and may be invalid.
Pixels pixels_of(const Frame& frame, const void* next = nullptr);

// That loop for the public types.
struct Batching {
  template <class Read, class Write>
  static void predict(const Model& model, Workspace& workspace, std::size_t count, Read read,
                      Write write) {
    if (const std::optional<Failure> failure =
            predict_each(*model.tables_, model.scratch_of(workspace), 0, count, read, write)) {
      throw failure->numbered();
    }
  }
};

} // namespace eigenpose::detail
