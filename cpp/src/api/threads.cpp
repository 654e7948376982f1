#include "api/threads.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <optional>
#include <thread>

#include "api/batch.hpp"

namespace eigenpose::detail {
namespace {

// Work is counted in pixels. A smaller frame takes as long as a usual one.
constexpr std::size_t kUsualFrame = std::size_t{128} * 128;
constexpr std::size_t kWorkPerThread = 64 * kUsualFrame; // which pays for starting it
constexpr std::size_t kShortestChunk = 8 * kUsualFrame;
// The caller does the last of the work alone while the helpers exit, so it need not sleep on them.
constexpr std::size_t kLastWork = 20 * kUsualFrame;

struct Job {
  const Tables* tables;
  const Pixels* frames;
  Result* results;
  std::size_t count, threads, frame_work;
  std::atomic<std::size_t> next = 0;

  [[nodiscard]] std::size_t left() const { return count - std::min<std::size_t>(next, count); }

  // Chunks get ever shorter, which lets a thread that started late finish with the others.
  [[nodiscard]] std::size_t chunk() const {
    return std::max({left() / (2 * threads - 1), kShortestChunk / frame_work, std::size_t{1}});
  }
};

// Chunks are taken in order and read to their ends, so the first bad frame is always found.
std::optional<Failure> work(Job& job, Scratch& scratch, std::size_t work_to_leave) {
  while (job.left() > work_to_leave / job.frame_work) {
    const std::size_t chunk = job.chunk();
    const std::size_t first = job.next.fetch_add(chunk);
    const std::size_t end = std::min(first + chunk, job.count);
    const auto read = [&](std::size_t frame) {
      Pixels pixels = job.frames[frame];
      pixels.next = frame + 1 < end ? job.frames[frame + 1].data : nullptr;
      return pixels;
    };
    const auto write = [&](std::size_t frame, const Result& own) { job.results[frame] = own; };
    if (auto failure = predict_each(*job.tables, scratch, first, end, read, write)) {
      job.next = job.count;
      return failure;
    }
  }
  return std::nullopt;
}

} // namespace

void predict_many(const Tables& tables, const Pixels* frames, std::size_t count,
                  std::size_t first_number, std::size_t threads, Scratches& scratches,
                  Result* results) {
  const std::size_t frame_work =
      std::max(count > 0 ? std::size_t(frames[0].width) * frames[0].height : 0, kUsualFrame);
  static const std::size_t cores = std::thread::hardware_concurrency();
  const std::size_t useful = std::max<std::size_t>(
      std::min({threads, cores, count * frame_work / kWorkPerThread, count}), 1);
  while (scratches.size() < useful) {
    scratches.push_back(std::make_unique<Scratch>(tables));
  }
  Job job = {&tables, frames, results, count, useful, frame_work};
  std::vector<std::future<std::optional<Failure>>> helpers;
  for (std::size_t helper = 1; helper < useful; ++helper) {
    // If the system has no thread to give, this is deferred, and then finds its work done.
    helpers.push_back(std::async(work, std::ref(job), std::ref(*scratches[helper]), kLastWork));
  }
  std::optional<Failure> first = work(job, *scratches[0], 0);
  for (auto& helper : helpers) {
    if (const std::optional<Failure> failure = helper.get();
        failure && (!first || failure->frame < first->frame)) {
      first = failure;
    }
  }
  if (first) {
    throw first->numbered(first_number);
  }
}

} // namespace eigenpose::detail
