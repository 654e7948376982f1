#include "api/threads.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <optional>
#include <thread>

namespace eigenpose::detail {
namespace {

// Work is counted in pixels. A smaller frame takes as long as a usual one.
constexpr std::size_t kUsualFrame = std::size_t{128} * 128;
constexpr std::size_t kWorkPerThread = 64 * kUsualFrame; // which pays for starting it
constexpr std::size_t kShortestChunk = 8 * kUsualFrame;
// The caller does the last of the work alone while the helpers exit, so it need not sleep on them.
constexpr std::size_t kLastWork = 20 * kUsualFrame;

struct Failure {
  std::size_t frame;
  Error error;
};

struct Job {
  const Pixels* frames;
  Result* results;
  std::size_t count, threads, frame_work;
  std::atomic<std::size_t> next = 0;

  [[nodiscard]] std::size_t left() const { return count - std::min<std::size_t>(next, count); }

  // Long chunks share the most knots. So each thread first takes most of its share, and the rest
  // goes in ever shorter ones, which lets a thread that started late finish with the others.
  [[nodiscard]] std::size_t chunk(bool first) const {
    std::size_t share = left();
    if (threads > 1) {
      share = first ? count * 4 / (5 * threads)
                    : std::max(share / (2 * threads), kShortestChunk / frame_work);
    }
    return std::clamp<std::size_t>(share, 1, Batch::kMostWaiting);
  }
};

// Chunks are taken in order and read to their ends, so the first bad frame is always found.
std::optional<Failure> work(Job& job, Memory& memory, std::size_t work_to_leave) {
  for (bool first = true; job.left() > work_to_leave / job.frame_work; first = false) {
    const std::size_t chunk = job.chunk(first);
    std::size_t frame = job.next.fetch_add(chunk);
    try {
      for (const std::size_t end = std::min(frame + chunk, job.count); frame < end; ++frame) {
        Pixels pixels = job.frames[frame];
        pixels.next = frame + 1 < end ? job.frames[frame + 1].data : nullptr;
        memory.batch.add(pixels, &job.results[frame], memory.scratch);
      }
    } catch (const Error& error) {
      job.next = job.count;
      memory.batch.finish(memory.scratch);
      return Failure{frame, error};
    }
    memory.batch.finish(memory.scratch);
  }
  return std::nullopt;
}

} // namespace

void predict_many(const Tables& tables, const Pixels* frames, std::size_t count,
                  std::size_t first_number, std::size_t threads, Memories& memories,
                  Result* results) {
  const std::size_t frame_work =
      std::max(count > 0 ? std::size_t(frames[0].width) * frames[0].height : 0, kUsualFrame);
  static const std::size_t cores = std::thread::hardware_concurrency();
  const std::size_t useful = std::max<std::size_t>(
      std::min({threads, cores, count * frame_work / kWorkPerThread, count}), 1);
  while (memories.size() < useful) {
    memories.push_back(std::make_unique<Memory>(tables));
  }
  Job job = {frames, results, count, useful, frame_work};
  std::vector<std::future<std::optional<Failure>>> helpers;
  for (std::size_t helper = 1; helper < useful; ++helper) {
    // If the system has no thread to give, this is deferred, and then finds its work done.
    helpers.push_back(std::async(work, std::ref(job), std::ref(*memories[helper]), kLastWork));
  }
  std::optional<Failure> first = work(job, *memories[0], 0);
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
