// Many frames on several threads.
#include <algorithm>
#include <atomic>
#include <future>
#include <optional>
#include <string>

#include "query.hpp"

namespace eigenpose::detail {
namespace {

// Starting a thread takes as long as answering a few dozen small frames.
constexpr std::size_t kPixelsPerThread = std::size_t{64} * 128 * 128;

struct Failure {
  std::size_t frame;
  std::string message;
};

struct Job {
  const Tables& tables;
  const Pixels* frames;
  Result* results;
  std::size_t count, threads;
  std::atomic<std::size_t> next = 0;
};

Failure first_failure(const Job& job, std::size_t frame, Scratch& scratch, const Error& error) {
  for (std::size_t i = frame; i < job.count; ++i) {
    try {
      predict(job.tables, job.frames[i], kAnyObject, scratch);
    } catch (const Error& own) {
      return {i, own.what()};
    }
  }
  return {frame, error.what()}; // another thread has changed the pixels since
}

// Chunks are taken in order and finished, so the first bad frame is always among those found.
// They shrink towards the end, so that the threads finish together.
std::optional<Failure> work(Job& job, Scratch& scratch) {
  for (;;) {
    const std::size_t left = job.count - std::min<std::size_t>(job.next, job.count);
    const std::size_t chunk =
        (left / (job.threads == 1 ? 1 : 3 * job.threads) / kGroup + 1) * kGroup;
    const std::size_t begin = job.next.fetch_add(chunk);
    if (begin >= job.count) {
      return std::nullopt;
    }
    try {
      const auto frame = [&](std::size_t i) { return job.frames[begin + i]; };
      predict_each(job.tables, frame, std::min(chunk, job.count - begin), scratch,
                   job.results + begin);
    } catch (const Error& error) {
      job.next = job.count;
      return first_failure(job, begin, scratch, error);
    }
  }
}

} // namespace

void predict_many(const Tables& tables, const Pixels* frames, std::size_t count,
                  std::size_t first_number, int threads, Scratch& scratch, Result* results) {
  const std::size_t pixels = count > 0 ? count * frames[0].width * frames[0].height : 0;
  const std::size_t useful =
      std::min({std::size_t(threads), pixels / kPixelsPerThread, count / kGroup});
  Job job = {tables, frames, results, count, std::max<std::size_t>(useful, 1)};
  std::vector<std::future<std::optional<Failure>>> helpers;
  while (helpers.size() + 1 < useful) {
    helpers.push_back(std::async(std::launch::async, [&] {
      Scratch own(tables);
      return work(job, own);
    }));
  }
  std::optional<Failure> first = work(job, scratch);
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
