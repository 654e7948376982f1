#include "memory/buffer.hpp"

#include "simd/prefetch.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace eigenpose::detail {
namespace {

constexpr std::align_val_t kAlignment{kCacheLine};

#ifdef MADV_HUGEPAGE
// A query jumps about in the large tables, and on small pages each jump misses the TLB. Memory
// from the heap may be on small pages already, so these tables get a mapping of their own.
constexpr std::size_t kHugePage = std::size_t{2} << 20U;

std::size_t whole_pages(std::size_t bytes) {
  return (bytes + kHugePage - 1) / kHugePage * kHugePage;
}

void* map_huge(std::size_t bytes) {
  const std::size_t size = whole_pages(bytes);
  void* mapped =
      mmap(nullptr, size + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) {
    throw std::bad_alloc();
  }
  const auto address = reinterpret_cast<std::size_t>(mapped);
  const std::size_t lead = whole_pages(address) - address;
  char* start = static_cast<char*>(mapped) + lead;
  if (lead > 0) {
    munmap(mapped, lead);
  }
  munmap(start + size, kHugePage - lead);
  madvise(start, size, MADV_HUGEPAGE);
  return start;
}
#endif

} // namespace

void* allocate_aligned(std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (bytes >= kHugePage) {
    return map_huge(bytes);
  }
#endif
  return ::operator new(bytes, kAlignment);
}

void free_aligned(void* memory, [[maybe_unused]] std::size_t bytes) noexcept {
#ifdef MADV_HUGEPAGE
  if (bytes >= kHugePage) {
    munmap(memory, whole_pages(bytes));
    return;
  }
#endif
  ::operator delete(memory, kAlignment);
}

} // namespace eigenpose::detail
