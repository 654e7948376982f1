// Frames of a batch that have been placed in the eigenspace, and wait to be answered object by
// object. Reading frames empties a core's cache, so in their own order each would fetch its tables.
#pragma once

#include <array>
#include <cstdint>

#include "memory/buffer.hpp"
#include "simd/kernels.hpp"

namespace eigenpose::detail {

// What a search starts from.
struct Query {
  Buffer<std::int16_t> y; // the point
  Buffer<float> objects;  // each one's score in the shortlist, or its circle map's cosine and sine
};

class Queue {
public:
  struct Entry {
    std::size_t number;
    Pixels pixels;
    int before; // in its line, or -1
  };

  // For queries of this one's size. With `alone`, no frame waits for another.
  Queue(const Query& query, bool alone);

  void clear();
  [[nodiscard]] bool full() const { return full_; }

  // `object` is the one that the frame is likely to show.
  void push(std::size_t number, const Pixels& pixels, const Query& query, int object);

  // Returns null once it is empty. It is cleared before the next push.
  const Entry* pop(Query& query);

private:
  static constexpr int kLines = 64;

  std::vector<Entry> entries_;
  Buffer<std::int16_t> points_;
  Buffer<float> objects_;
  std::array<int, kLines> lasts_{};
  int count_ = 0, line_ = 0; // the second is the first that may have a frame
  bool full_ = false;
};

} // namespace eigenpose::detail
