// Burnt-out parts of a frame. They show nothing, but their rims can pass for an outline.
#pragma once

#include "fit/scene.hpp"

namespace eigenpose::detail {

// Whether much of an object is itself one bright plateau, as a plain flat part is.
bool looks_burnt(const Drawing& drawing);

// A frame's white is not known from its type: 12 bits may come in 16, and floats in any unit. So a
// burnt spot is taken to be a wide plateau at the frame's brightest value.
class Glare {
public:
  explicit Glare(const Kernels& kernels);

  // A mask of `region`, in shares of the frame, that hides what the scene's own does, and any burnt
  // spot with its rim. Null if there is no such spot. It lasts until the next call.
  const Mask* mask(const Scene& scene, const Window& region);

private:
  static constexpr int kSide = 48;

  Resampler resampler_;
  Buffer<float> shades_;
  std::array<std::uint8_t, std::size_t{kSide} * kSide> used_{};
  Mask mask_{};
};

} // namespace eigenpose::detail
