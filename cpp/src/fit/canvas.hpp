// Drawing an object at any pose: its appearance, its silhouette, and how both change with the pose.
#pragma once

#include "model/catalogue.hpp"

namespace eigenpose::detail {

// The same views, with half as many cells each way.
Drawing halved(const Drawing& drawing);

class Canvas {
public:
  Canvas(const Kernels& kernels, const Catalogue& catalogue);

  // Sets the size of what follows.
  void prepare(const Drawing& drawing);

  // Values run from 0 to 1. The slopes are by knots.
  void draw(const Pose& pose, bool slopes);
  void draw_chroma(const Pose& pose);

  [[nodiscard]] const Cells& cells() const { return cells_; }

  // Red minus blue without its sign, and then green minus both, each times the opacity.
  [[nodiscard]] const float* chroma() const { return chroma_; }

  // Spare arrays like cells().seen.
  [[nodiscard]] float* spare(int which) { return array(kSpare + which); }

private:
  // Some take several arrays, for planes that are drawn at once.
  enum Array : std::uint8_t {
    kU,
    kV,
    kSeen,
    kExpected,
    kSpare,
    kView = 7,
    kSlopes = 10,
    kChroma = 14,
    kArrays = 16
  };

  [[nodiscard]] float* array(int which) { return &memory_[guard_ + which * span_]; }
  void blend(const Blend<4>& views, Drawing::Plane first, int planes, float* out) const;

  const Kernels* kernels_;
  const Catalogue* catalogue_;
  const Drawing* drawing_ = nullptr;
  Index guard_ = 0, span_ = 0;
  Buffer<float> memory_;
  Cells cells_{};
  const float* chroma_ = nullptr;
  std::array<Blend<4>, 3> drawn_{}; // the view and each axis's slopes, as they stand
};

} // namespace eigenpose::detail
