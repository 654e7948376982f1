#include "threads.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <optional>

namespace eigenpose::detail {
namespace {

// Starting a thread takes as long as answering a few dozen small frames.
constexpr std::size_t kPixelsPerThread = std::size_t{64} * 128 * 128;
constexpr std::size_t kPixelsPerChunk = std::size_t{8} * 128 * 128;

struct Failure {
  std::size_t frame;
  Error error;
};

struct Job {
  const Pixels* frames;
  Result* results;
  std::size_t count, chunk;
  std::atomic<std::size_t> next = 0;
};

// Chunks are taken in order and read to their ends, so the first bad frame is always found.
std::optional<Failure> work(Job& job, Memory& memory) {
  std::optional<Failure> failure;
  std::size_t frame = 0;
  try {
    while ((frame = job.next.fetch_add(job.chunk)) < job.count) {
      for (const std::size_t end = std::min(frame + job.chunk, job.count); frame < end; ++frame) {
        memory.batch.add(job.frames[frame], &job.results[frame], memory.scratch);
      }
    }
  } catch (const Error& error) {
    job.next = job.count;
    failure = {frame, error};
  }
  memory.batch.finish(memory.scratch);
  return failure;
}

} // namespace

void predict_many(const Tables& tables, const Pixels* frames, std::size_t count,
                  std::size_t first_number, int threads, Memories& memories, Result* results) {
  const std::size_t pixels = count > 0 ? std::size_t(frames[0].width) * frames[0].height : 1;
  const std::size_t useful = std::max<std::size_t>(
      std::min({std::size_t(threads), count * pixels / kPixelsPerThread, count}), 1);
  while (memories.size() < useful) {
    memories.push_back(std::make_unique<Memory>(tables));
  }
  Job job = {frames, results, count, std::clamp<std::size_t>(kPixelsPerChunk / pixels, 1, 8)};
  std::vector<std::future<std::optional<Failure>>> helpers;
  for (std::size_t helper = 1; helper < useful; ++helper) {
    helpers.push_back(
        std::async(std::launch::async, work, std::ref(job), std::ref(*memories[helper])));
  }
  std::optional<Failure> first = work(job, *memories[0]);
  for (auto& helper : helpers) {
    if (const std::optional<Failure> failure = helper.get();
        failure && (!first || failure->frame < first->frame)) {
      first = failure;
    }
  }
  if (first) {
    throw numbered(first->error, first_number + first->frame);
  }
}

} // namespace eigenpose::detail
