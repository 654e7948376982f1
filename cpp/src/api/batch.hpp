// What the loops over many frames share.
#pragma once

#include <eigenpose/eigenpose.hpp>
#include <string>

namespace eigenpose::detail {

// The error of one frame, as that of its batch.
inline Error numbered(const Error& error, std::size_t frame) {
  return {error.code(), "frame " + std::to_string(frame) + ": " + error.what()};
}

// Model::predict, which meanwhile prefetches the pixels at `next`. That may be null, or invalid.
struct Prefetching {
  static Result predict(const Model& model, const Frame& frame, const void* next,
                        Workspace& workspace);
};

} // namespace eigenpose::detail
