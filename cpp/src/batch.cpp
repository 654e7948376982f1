// Many frames on several threads.
#include <algorithm>
#include <atomic>
#include <future>
#include <optional>
#include <string>

#include "query.hpp"

namespace eigenpose::detail {
namespace {

constexpr std::size_t kChunk = 8;

// Starting a thread takes as long as answering a few dozen small frames.
constexpr std::size_t kPixelsPerThread = std::size_t{64} * 128 * 128;

struct Failure {
  std::size_t frame;
  std::string message;
};

// Chunks are taken in order and finished, so the first bad frame is always among those found.
std::optional<Failure> work(const Tables& tables, const Pixels* frames, std::size_t count,
                            std::atomic<std::size_t>& next, Scratch& scratch, Result* results) {
  for (std::size_t begin = 0; (begin = next.fetch_add(kChunk)) < count;) {
    for (std::size_t i = begin; i < std::min(begin + kChunk, count); ++i) {
      try {
        results[i] = predict(tables, frames[i], kAnyObject, scratch);
      } catch (const Error& error) {
        next = count;
        return Failure{i, error.what()};
      }
    }
  }
  return std::nullopt;
}

} // namespace

void predict_many(const Tables& tables, const Pixels* frames, std::size_t count,
                  std::size_t first_number, int threads, Scratch& scratch, Result* results) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<std::optional<Failure>>> helpers;
  const std::size_t pixels = count > 0 ? count * frames[0].width * frames[0].height : 0;
  const std::size_t useful =
      std::min({std::size_t(threads), pixels / kPixelsPerThread, count / kChunk});
  while (helpers.size() + 1 < useful) {
    helpers.push_back(std::async(std::launch::async, [&] {
      Scratch own(tables);
      return work(tables, frames, count, next, own, results);
    }));
  }
  std::optional<Failure> first = work(tables, frames, count, next, scratch, results);
  for (auto& helper : helpers) {
    if (const std::optional<Failure> failure = helper.get();
        failure && (!first || failure->frame < first->frame)) {
      first = failure;
    }
  }
  if (first) {
    throw Error(ErrorCode::bad_frame,
                "frame " + std::to_string(first_number + first->frame) + ": " + first->message);
  }
}

} // namespace eigenpose::detail
