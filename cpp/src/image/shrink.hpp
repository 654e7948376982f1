// Resampling and halving at once, for frames as cameras give them: 8 or 16 bits, in packed rows.
//
// A camera's frames all have one size, so the weights are worked out at the first and then kept.
// Of a large frame it reads only some rows, but at least 64 under each halved cell.
#pragma once

#include "memory/buffer.hpp"
#include "simd/kernels.hpp"

namespace eigenpose::detail {

class Shrinker {
public:
  // `region` is in fractions of a frame's width and height.
  Shrinker(const Kernels& kernels, int resolution, int planes, const Window& region);
  Shrinker(Shrinker&&) = default;
  Shrinker& operator=(Shrinker&&) = default;
  Shrinker(const Shrinker&) = delete; // the plan points into the buffers
  Shrinker& operator=(const Shrinker&) = delete;
  ~Shrinker() = default;

  // Writes the cells as Kernels::halve does. False, with nothing written, for another kind of
  // frame.
  bool shrink(const Pixels& pixels, float* cells);

  // The most that fixed point has moved the last frame's cells, as a root mean square.
  [[nodiscard]] float rounding() const { return rounding_; }

private:
  bool plan(const Pixels& pixels);
  void plan_rows(const Pixels& pixels, Axis down);
  void plan_quads(const Pixels& pixels, const Axis& across);
  void plan_taps(const Pixels& pixels, const Axis& across, int left);

  const Kernels* kernels_;
  Window region_;
  Pixels planned_{}; // the last frame, whose data does not matter
  bool suits_ = false;
  Index left_ = 0; // bytes into each row
  float rounding_ = 0;
  ShrinkPlan plan_{};
  Buffer<Index> rows_;
  Buffer<std::uint8_t> mix_;
  Buffer<Band> bands_;
  Buffer<Taps> taps_;
  Buffer<std::int32_t> weights_;
  Buffer<float> band_sums_, columns_, sums_;
};

} // namespace eigenpose::detail
