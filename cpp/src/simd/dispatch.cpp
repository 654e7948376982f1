// Chooses the instruction set, once for the process.
#include <cstdlib>
#include <string>
#include <vector>

#include "eigenpose/eigenpose.hpp"
#include "kernels.hpp"

#if defined(EIGENPOSE_X86) && defined(_MSC_VER)
#include <intrin.h>
#elif defined(EIGENPOSE_X86) && defined(__APPLE__)
#include <sys/utsname.h>
#endif

namespace eigenpose::detail {
namespace {

#ifdef EIGENPOSE_X86
struct Features {
  bool avx2, avx512;
};

#ifdef _MSC_VER
// /arch:AVX2 lets the compiler use FMA and both BMIs, and /arch:AVX512 CD, DQ and VL as well.
Features x86_features() {
  int basic[4];
  int extended[4];
  __cpuid(basic, 1);
  __cpuidex(extended, 7, 0);
  const auto has = [](auto bits, unsigned wanted) { return (unsigned(bits) & wanted) == wanted; };
  // FMA, OSXSAVE and AVX; the registers that the system saves; BMI1, AVX2 and BMI2.
  const bool avx2 = has(basic[2], 1U << 12 | 1U << 27 | 1U << 28) && has(_xgetbv(0), 0x06) &&
                    has(extended[1], 1U << 3 | 1U << 5 | 1U << 8);
  // F, DQ, CD, BW and VL.
  return {avx2, avx2 && has(_xgetbv(0), 0xE6) &&
                    has(extended[1], 1U << 16 | 1U << 17 | 1U << 28 | 1U << 30 | 1U << 31)};
}
#else
// Before macOS 12.2, which is Darwin 21.3, returning from a signal can clobber the mask registers.
bool system_keeps_avx512() {
#ifdef __APPLE__
  utsname system{};
  uname(&system);
  char* rest = nullptr;
  const long major = std::strtol(system.release, &rest, 10);
  return major > 21 || (major == 21 && std::strtol(rest + 1, nullptr, 10) >= 3);
#else
  return true;
#endif
}

Features x86_features() {
  __builtin_cpu_init();
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi");
  return {avx2, avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                    system_keeps_avx512()};
}
#endif
#endif

// Widest first.
std::vector<const Kernels*> usable_kernels() {
  std::vector<const Kernels*> usable;
#ifdef EIGENPOSE_X86
  const Features features = x86_features();
  if (features.avx512) {
    usable.push_back(&kAvx512Kernels);
  }
  if (features.avx2) {
    usable.push_back(&kAvx2Kernels);
  }
#endif
#ifdef EIGENPOSE_ARM64
  usable.push_back(&kNeonKernels);
#endif
  usable.push_back(&kScalarKernels);
  return usable;
}

const Kernels* choose_kernels() {
  const char* setting = std::getenv("EIGENPOSE_SIMD");
  const std::string wanted = setting != nullptr ? setting : "";
  std::string names;
  for (const Kernels* kernels : usable_kernels()) {
    if (wanted.empty() || wanted == kernels->name) {
      return kernels;
    }
    names += (names.empty() ? "" : ", ") + std::string(kernels->name);
  }
  throw Error(ErrorCode::bad_argument,
              "EIGENPOSE_SIMD is '" + wanted + "', but this CPU runs only: " + names);
}

} // namespace

const Kernels& active_kernels() {
  static const Kernels* const chosen = choose_kernels();
  return *chosen;
}

} // namespace eigenpose::detail
