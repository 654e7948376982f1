// Chooses the instruction set, once for the process.
#include <cstdlib>
#include <string>
#include <vector>

#include "eigenpose/eigenpose.hpp"
#include "kernels.hpp"

#if defined(EIGENPOSE_X86) && defined(_MSC_VER)
#include <intrin.h>
#endif

namespace eigenpose::detail {
namespace {

#ifdef EIGENPOSE_X86
struct Features {
  bool avx2, avx512;
};

Features x86_features() {
#ifdef _MSC_VER
  int basic[4];
  int extended[4];
  __cpuid(basic, 1);
  __cpuidex(extended, 7, 0);
  const auto has = [](auto bits, unsigned wanted) { return (unsigned(bits) & wanted) == wanted; };
  // FMA and OSXSAVE, then the registers that the system saves, then AVX2 and BMI, then F and BW.
  const bool avx2 = has(basic[2], 1U << 12 | 1U << 27) && has(_xgetbv(0), 0x06) &&
                    has(extended[1], 1U << 5 | 1U << 3);
  return {avx2, avx2 && has(_xgetbv(0), 0xE6) && has(extended[1], 1U << 16 | 1U << 30)};
#else
  __builtin_cpu_init();
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi");
  return {avx2, avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw")};
#endif
}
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
