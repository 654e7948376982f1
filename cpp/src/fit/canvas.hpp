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
  void draw(const Pose& pose);
  void draw_slopes(const Pose& pose);

  // Returns the drawing's two planes.
  const float* draw_chroma(const Pose& pose);

  [[nodiscard]] const Cells& cells() const { return cells_; }
  [[nodiscard]] const Drawing& drawing() const { return *drawing_; }

  // Spare arrays like cells().seen. The maps and the target lie in them.
  [[nodiscard]] float* spare(int which) { return array(kSpare + which); }
  [[nodiscard]] AgreementMaps maps() { return {spare(0), spare(1), spare(2)}; }
  [[nodiscard]] Target target() {
    return {spare(0), spare(1), {spare(2), spare(3), spare(4), spare(5), spare(6)}};
  }

private:
  // Some take several arrays, for planes that are drawn at once.
  enum Array : std::uint8_t {
    kU,
    kV,
    kSeen,
    kExpected,
    kScratch,
    kSpare,
    kView = kSpare + 2 + kFreeTerms,
    kSlopes = kView + 3,
    kChroma = kSlopes + 4,
    kArrays = kChroma + 2
  };

  [[nodiscard]] float* array(int which) { return &memory_[guard_ + which * span_]; }
  void blend(const Blend<4>& views, Drawing::Plane first, int planes, float* out) const;
  bool redraw(int which, const Blend<4>& views, int planes, float* out);

  const Kernels* kernels_;
  const Catalogue* catalogue_;
  const Drawing* drawing_ = nullptr;
  Index guard_ = 0, span_ = 0;
  Buffer<float> memory_;
  Cells cells_{};
  std::vector<int> live_;
  std::array<Blend<4>, 3> drawn_{}; // the view and each axis's slopes, as they stand
};

} // namespace eigenpose::detail
