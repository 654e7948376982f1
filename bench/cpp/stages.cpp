// The query cut short after each stage in turn, so that every stage runs with the caches it really
// has.
#include <cstring>

#include "query/query.hpp"
#include "timing.hpp"

using namespace eigenpose::detail;

void time_stages(const std::vector<std::uint8_t>& file, const std::vector<std::uint8_t>& frames) {
  const Tables tables(file.data(), file.size());
  Scratch scratch(tables);
  const std::size_t count = frames.size() / kFrameBytes;
  const auto pixels = [&](std::size_t i) {
    return Pixels{&frames[i * kFrameBytes], kSide, kSide, 1, kSide, 1, 0, Sample::u8, false, 1};
  };
  const auto time = [&](const char* name, const auto& job) {
    std::vector<double> rounds(101);
    std::generate(rounds.begin(), rounds.end(), [&] { return mean_time(count, job); });
    report(name, quantile(rounds, 0.5));
  };

  // memchr reads as fast as the C library can, and finds nothing in zeros.
  const std::vector<std::uint8_t> zeros(frames.size());
  const void* volatile found = nullptr;
  time("read far",
       [&](std::size_t i) { found = std::memchr(&zeros[i * kFrameBytes], 1, kFrameBytes); });
  time("read near",
       [&](std::size_t i) { found = std::memchr(&zeros[i % 8 * kFrameBytes], 1, kFrameBytes); });

  time("vectorize", [&](std::size_t i) { look(tables, pixels(i), scratch, scratch.cells.data()); });
  time("project", [&](std::size_t i) {
    look(tables, pixels(i), scratch, scratch.cells.data());
    tables.projection.apply(scratch.cells.data(), scratch.point.data());
  });
  time("shortlist", [&](std::size_t i) {
    look(tables, pixels(i), scratch, scratch.cells.data());
    sight_of(tables, eigenpose::kAnyObject, scratch);
  });
  time("search",
       [&](std::size_t i) { predict(tables, pixels(i), eigenpose::kAnyObject, scratch); });
}
