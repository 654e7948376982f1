// No query allocates or frees, not even a process's first. Every operator new ends in one of the C
// functions below, which replace glibc's for the whole process.
#include <cerrno>
#include <cstdlib>
#include <new>

#include "check.hpp"
#include "queries.hpp"

namespace {

volatile int heap_calls = 0;

void* counted(void* memory) {
  heap_calls = heap_calls + 1;
  return memory;
}

template <class Call> int heap_calls_in(Call call) {
  const int before = heap_calls;
  call();
  return heap_calls - before;
}

} // namespace

#pragma GCC visibility push(default)
extern "C" {

// NOLINTBEGIN(bugprone-reserved-identifier): glibc's own names
void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_realloc(void* memory, std::size_t size);
void* __libc_memalign(std::size_t alignment, std::size_t size);
void __libc_free(void* memory);
// NOLINTEND(bugprone-reserved-identifier)

void* malloc(std::size_t size) noexcept { return counted(__libc_malloc(size)); }
void* calloc(std::size_t count, std::size_t size) noexcept {
  return counted(__libc_calloc(count, size));
}
void* realloc(void* memory, std::size_t size) noexcept {
  return counted(__libc_realloc(memory, size));
}
void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return counted(__libc_memalign(alignment, size));
}
int posix_memalign(void** memory, std::size_t alignment, std::size_t size) noexcept {
  *memory = aligned_alloc(alignment, size);
  return *memory != nullptr ? 0 : ENOMEM;
}
void free(void* memory) noexcept { __libc_free(counted(memory)); }
}
#pragma GCC visibility pop

void run() {
  for (const char* name : kTrained) {
    about(name);
    Queries queries(name);
    bool right = false;
    CHECK_NEAR(heap_calls_in([&] { right = queries.run(); }), 0, 0);
    CHECK(right);
  }

  about("the counter sees each way to allocate");
  static void* volatile kept = nullptr;
  constexpr std::align_val_t kAligned{64};
  CHECK(heap_calls_in([] { kept = ::operator new(8); }) == 1);
  CHECK(heap_calls_in([] { ::operator delete(kept); }) == 1);
  CHECK(heap_calls_in([] { kept = ::operator new(64, kAligned); }) == 1);
  CHECK(heap_calls_in([] { ::operator delete(kept, kAligned); }) == 1);
  const auto model = load_trained("arc").model;
  CHECK(heap_calls_in([&] { const eigenpose::Workspace inside_the_library(model); }) > 10);
}
