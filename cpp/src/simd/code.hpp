// Keeps the functions that a clear-cut frame runs side by side, so that they can be prefetched.
//
// The engine has one section for them, and each instruction set's file another, which it names
// before it includes anything. Only ELF linkers say where a section lies.
#pragma once

#ifndef EIGENPOSE_SECTION
#define EIGENPOSE_SECTION engine
#endif

#define EIGENPOSE_QUOTE(name) #name
#define EIGENPOSE_NAME(prefix, section) prefix "eigenpose_" EIGENPOSE_QUOTE(section)

namespace eigenpose::detail {

struct Code {
  const char *begin, *end;
};

#ifdef __ELF__
#define EIGENPOSE_HOT [[gnu::section(EIGENPOSE_NAME("", EIGENPOSE_SECTION))]]

inline namespace EIGENPOSE_SECTION {
extern const char kHotBegin[] __asm__(EIGENPOSE_NAME("__start_", EIGENPOSE_SECTION));
extern const char kHotEnd[] __asm__(EIGENPOSE_NAME("__stop_", EIGENPOSE_SECTION));
} // namespace EIGENPOSE_SECTION

constexpr Code kHotCode = {kHotBegin, kHotEnd};
#else
#define EIGENPOSE_HOT
constexpr Code kHotCode = {};
#endif

} // namespace eigenpose::detail
