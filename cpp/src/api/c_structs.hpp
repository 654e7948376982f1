// A C caller's structs, which may be of an older or a newer version than the library's.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "eigenpose/eigenpose.h"
#include "eigenpose/eigenpose.hpp"

namespace eigenpose::detail {

static_assert(EIGENPOSE_ERROR_ARGUMENT == int(ErrorCode::bad_argument) &&
              EIGENPOSE_ERROR_FRAME == int(ErrorCode::bad_frame) &&
              EIGENPOSE_ERROR_MODEL == int(ErrorCode::bad_model) &&
              EIGENPOSE_ERROR_IO == int(ErrorCode::io));
static_assert(EIGENPOSE_GRAY8 == int(PixelFormat::gray8) &&
              EIGENPOSE_GRAY16 == int(PixelFormat::gray16) &&
              EIGENPOSE_GRAY32F == int(PixelFormat::gray32f) &&
              EIGENPOSE_RGB == int(PixelFormat::rgb) && EIGENPOSE_BGR == int(PixelFormat::bgr) &&
              EIGENPOSE_RGBA == int(PixelFormat::rgba) &&
              EIGENPOSE_BGRA == int(PixelFormat::bgra) &&
              EIGENPOSE_YUYV == int(PixelFormat::yuyv) && EIGENPOSE_UYVY == int(PixelFormat::uyvy));
static_assert(EIGENPOSE_STATUS_OK == int(Status::ok) &&
              EIGENPOSE_STATUS_AMBIGUOUS == int(Status::ambiguous) &&
              EIGENPOSE_STATUS_UNKNOWN == int(Status::unknown));
static_assert(EIGENPOSE_REASON_NONE == int(Reason::none) &&
              EIGENPOSE_REASON_BLANK == int(Reason::blank) &&
              EIGENPOSE_REASON_UNFAMILIAR == int(Reason::unfamiliar) &&
              EIGENPOSE_REASON_DETAIL == int(Reason::detail) &&
              EIGENPOSE_REASON_COLOUR == int(Reason::colour) &&
              EIGENPOSE_REASON_OUTSIDE == int(Reason::outside) &&
              EIGENPOSE_REASON_LOOKALIKE == int(Reason::lookalike) &&
              EIGENPOSE_REASON_SYMMETRY == int(Reason::symmetry) &&
              EIGENPOSE_REASON_VAGUE == int(Reason::vague) &&
              EIGENPOSE_REASON_COASTING == int(Reason::coasting) &&
              EIGENPOSE_REASON_LOST == int(Reason::lost));

// Each struct's size in the first release that had it.
constexpr std::size_t kFirstFrameBytes = offsetof(eigenpose_frame, data) + sizeof(void*);
constexpr std::size_t kFirstResultBytes = offsetof(eigenpose_result, reason);
constexpr std::size_t kFirstOptionsBytes =
    offsetof(eigenpose_find_options, bottom) + sizeof(std::int32_t);
// No version's structs will be larger, so a size beyond this was never set.
constexpr std::size_t kMaxStructBytes = 256;

template <class T> T* non_null(T* pointer, const char* name) {
  if (pointer == nullptr) {
    throw Error(ErrorCode::bad_argument, std::string("the argument `") + name + "` is null");
  }
  return pointer;
}

// An unknown value stays unknown, though the enum has only a byte.
template <class Enum> Enum narrowed(std::int32_t value) {
  return static_cast<Enum>(std::min<std::uint32_t>(static_cast<std::uint32_t>(value), 255));
}

// The bytes from an element of the caller's array to the next.
template <class Struct>
std::size_t step_of(const Struct* first, std::size_t least, const char* name) {
  const std::size_t size = non_null(first, name)->struct_size;
  if (size < least || size > kMaxStructBytes) {
    throw Error(ErrorCode::bad_argument, std::string("the struct_size of `") + name + "` is " +
                                             std::to_string(size) +
                                             "; start from the struct's INIT macro");
  }
  return size;
}

// This version's struct, from the `size` bytes of the caller's. Throws `code` if it is newer.
template <class Struct>
Struct read_struct(const char* at, std::size_t size, ErrorCode code, const char* name) {
  const std::size_t shared = std::min(size, sizeof(Struct));
  Struct read{};
  std::memcpy(&read, at, shared);
  if (std::any_of(at + shared, at + size, [](char byte) { return byte != 0; })) {
    throw Error(code, std::string(name) +
                          " sets a field that this library does not know; upgrade eigenpose");
  }
  return read;
}

inline FindOptions options_of(const eigenpose_find_options* given) {
  if (given == nullptr) {
    return {};
  }
  const auto options = read_struct<eigenpose_find_options>(
      reinterpret_cast<const char*>(given), step_of(given, kFirstOptionsBytes, "options"),
      ErrorCode::bad_argument, "`options`");
  return {options.least_scale, options.most_scale, options.object, options.left,
          options.top,         options.right,      options.bottom};
}

// A caller's frames, in the caller's version of the struct.
class Frames {
public:
  Frames(const eigenpose_frame* first, const char* name)
      : bytes_(reinterpret_cast<const char*>(first)),
        step_(step_of(first, kFirstFrameBytes, name)) {}

  Frame operator[](std::size_t index) const {
    const auto frame = read_struct<eigenpose_frame>(bytes_ + index * step_, step_,
                                                    ErrorCode::bad_frame, "the frame");
    return {frame.data, frame.width, frame.height, frame.stride,
            narrowed<PixelFormat>(frame.format)};
  }

  // Unchecked, so that a bad frame does not fail the one before it.
  [[nodiscard]] const void* data(std::size_t index) const {
    const void* pixels = nullptr;
    std::memcpy(static_cast<void*>(&pixels),
                bytes_ + index * step_ + offsetof(eigenpose_frame, data), sizeof pixels);
    return pixels;
  }

private:
  const char* bytes_;
  std::size_t step_;
};

// A caller's results, in the caller's version of the struct.
class Results {
public:
  Results(eigenpose_result* first, const char* name)
      : bytes_(reinterpret_cast<char*>(first)), step_(step_of(first, kFirstResultBytes, name)) {}

  void set(std::size_t index, const Result& result) const {
    const eigenpose_result converted = {static_cast<std::uint32_t>(step_),
                                        result.index,
                                        static_cast<std::int32_t>(result.status),
                                        result.angle,
                                        result.sigma,
                                        result.distance,
                                        static_cast<std::int32_t>(result.reason),
                                        result.x,
                                        result.y,
                                        result.scale,
                                        result.roll,
                                        result.tilt,
                                        result.turned,
                                        result.speed};
    char* at = bytes_ + index * step_;
    const std::size_t shared = std::min(step_, sizeof converted);
    std::memcpy(at, &converted, shared);
    std::fill(at + shared, at + step_, '\0');
  }

  void set_first(std::size_t count, const Result* results) const {
    for (std::size_t i = 0; i < count; ++i) {
      set(i, results[i]);
    }
  }

private:
  char* bytes_;
  std::size_t step_;
};

} // namespace eigenpose::detail
