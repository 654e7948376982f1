// What the C interface and Python share in finding.
#pragma once

#include <cstddef>

namespace eigenpose::detail {

// Room for every result in a frame of this size: an object that can be found covers more pixels.
inline std::size_t most_found(int width, int height) {
  constexpr std::size_t kPixelsAnObject = 256;
  return static_cast<std::size_t>(width) * static_cast<std::size_t>(height) / kPixelsAnObject + 1;
}

} // namespace eigenpose::detail
