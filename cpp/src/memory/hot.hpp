// The code that every query runs and the arrays that it starts with, asked for all at once.
//
// In a camera loop, other work empties the caches between frames. A query would then wait for each
// line of code and each page in its turn, which takes far longer than fetching them together.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "simd/code.hpp"

namespace eigenpose::detail {

class HotMemory {
public:
  explicit HotMemory(Code kernels);

  // Only their ends are fetched. The CPU follows a run by itself once it has found the page.
  template <class... Arrays> void add(const Arrays&... arrays) {
    (ends_.insert(ends_.end(), {arrays.data(), arrays.data() + arrays.size()}), ...);
  }

  // Does nothing if the last call was so recent that they will be in the caches.
  void fetch_if_cold();

private:
  std::uint64_t last_ = 0;
  std::array<Code, 2> code_;
  std::vector<const void*> ends_;
};

} // namespace eigenpose::detail
