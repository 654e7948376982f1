// The test harness. Each test program defines run(), and check.cpp holds main().
#pragma once

#include <string>

#include "eigenpose/eigenpose.hpp"

void run();

// Names what the checks after it are about, for the report of a failure.
void about(const std::string& subject);

void check(bool passed, const std::string& claim, const char* file, int line);
void check_near(double value, double expected, double tolerance, const char* name, const char* file,
                int line);
void check_holds(const std::string& text, const std::string& part, const char* file, int line);

// Ends the program with the code that CTest reports as skipped.
[[noreturn]] void skip(const char* reason);

#define CHECK(claim) check(claim, #claim, __FILE__, __LINE__)

// Equal infinities are near, and so are two NaNs.
#define CHECK_NEAR(value, expected, tolerance)                                                     \
  check_near(value, expected, tolerance, #value, __FILE__, __LINE__)

#define CHECK_HOLDS(text, part) check_holds(text, part, __FILE__, __LINE__)

// The message of the Error that a call throws, if it has this code.
template <class Call> std::string refusal(eigenpose::ErrorCode code, Call call) {
  try {
    call();
  } catch (const eigenpose::Error& error) {
    return error.code() == code ? error.what() : "(another code)";
  }
  return "(no error)";
}
