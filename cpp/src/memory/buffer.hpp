// Arrays that start on a cache line, so that no vector load straddles two.
#pragma once

#include <cstddef>
#include <new>
#include <vector>

namespace eigenpose::detail {

void* allocate_aligned(std::size_t bytes);
void free_aligned(void* memory, std::size_t bytes) noexcept;

template <class T> struct AlignedAllocator {
  using value_type = T;

  AlignedAllocator() = default;
  template <class U> explicit AlignedAllocator(const AlignedAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_aligned(count * sizeof(T))); }
  void deallocate(T* memory, std::size_t count) { free_aligned(memory, count * sizeof(T)); }
  bool operator==(const AlignedAllocator& /*other*/) const { return true; }
  bool operator!=(const AlignedAllocator& /*other*/) const { return false; }
};

template <class T> using Buffer = std::vector<T, AlignedAllocator<T>>;

// Indices and counts within a model. Signed, and as wide as a pointer.
using Index = std::ptrdiff_t;

constexpr int round_up(int value, int multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

// Where a column lies from the start of its row, in a panel of `lanes` rows; see kernels.hpp.
constexpr Index in_panel(Index column, Index lanes) { return column / 2 * 2 * lanes + column % 2; }

} // namespace eigenpose::detail
