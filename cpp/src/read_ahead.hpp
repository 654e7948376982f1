// Fetching memory that is needed soon, while the CPU is busy with something else.
#pragma once

#include <cstdint>

#include "simd/prefetch.hpp"

namespace eigenpose::detail {

// A CPU has few requests to memory in flight, and stalls on more. So a long run is fetched in
// short bursts, between steps that wait on arithmetic.
class ReadAhead {
public:
  // Fetches up to `lead` bytes from `needed` on, less what it has fetched already.
  void follow(const void* needed, std::uintptr_t lead) {
    const auto from = reinterpret_cast<std::uintptr_t>(needed);
    next_ = next_ < from || next_ > from + lead + kBurst ? from : next_;
    end_ = from + lead;
  }

  void stop() { end_ = 0; }

  void burst() {
    if (next_ < end_) {
      for (std::uintptr_t line = 0; line < kBurst; line += kCacheLine) {
        prefetch(nullptr, static_cast<std::ptrdiff_t>(next_ + line));
      }
      next_ += kBurst;
    }
  }

private:
  static constexpr std::uintptr_t kBurst = std::uintptr_t{16} * kCacheLine;

  std::uintptr_t next_ = 0, end_ = 0;
};

} // namespace eigenpose::detail
