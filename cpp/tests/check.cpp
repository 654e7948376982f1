#include "check.hpp"

#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "eigenpose/eigenpose.h"

namespace {

std::string current_subject;
int checks = 0;
int failures = 0;

} // namespace

void about(const std::string& subject) { current_subject = subject; }

void check(bool passed, const std::string& claim, const char* file, int line) {
  ++checks;
  if (!passed) {
    ++failures;
    std::printf("%s:%d: %s: failed: %s\n", file, line, current_subject.c_str(), claim.c_str());
  }
}

void check_near(double value, double expected, double tolerance, const char* name, const char* file,
                int line) {
  check(value == expected || std::abs(value - expected) <= tolerance ||
            (std::isnan(value) && std::isnan(expected)),
        name + (" is " + std::to_string(value)) + ", expected " + std::to_string(expected), file,
        line);
}

void check_holds(const std::string& text, const std::string& part, const char* file, int line) {
  check(text.find(part) != std::string::npos, '"' + text + "\" holds \"" + part + '"', file, line);
}

void skip(const char* reason) {
  std::printf("skipped: %s\n", reason);
  std::exit(77);
}

int main() {
  if (eigenpose_simd() == nullptr) {
    skip("this CPU lacks the instruction set");
  }
  if (const char* wanted = std::getenv("EIGENPOSE_SIMD")) {
    CHECK_HOLDS(eigenpose::simd(), wanted);
  }
  run();
  std::printf("%d checks on %s, %d failed\n", checks, eigenpose::simd(), failures);
  return failures > 0 ? 1 : 0;
}
